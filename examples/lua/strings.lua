-- Formatting, joining and pattern matching.
local lines = {}
for i = 1, 2000 do
  lines[i] = string.format("key%d = value-%d; path/to/item%d", i, i * 7 % 1000, i % 50)
end
local text, total = table.concat(lines, "\n"), 0
for _ = 1, 50 do
  for key, number in text:gmatch("(%w+) = value%-(%d+)") do
    total = total + #key:upper() + tonumber(number)
  end
  total = total + #text:gsub("item(%d+)", "<%1>")
end
print(total)
