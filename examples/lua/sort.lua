-- table.sort with a comparison written in Lua.
local state, check = 12345, 0
for _ = 1, 30 do
  local values = {}
  for i = 1, 10000 do
    state = (state * 1103515245 + 12345) % 2147483648
    values[i] = state
  end
  table.sort(values, function(a, b) return a > b end)
  check = check + values[100]
end
print(check)
