-- Integer loops over an array. An argument scales the work.
local scale = tonumber(arg[1] or 1)
local limit, primes = 20000, 0
local marks = {}
for _ = 1, math.floor(300 * scale + 0.5) do
  for i = 1, limit do marks[i] = true end
  for i = 2, limit do
    if marks[i] then
      primes = primes + 1
      for multiple = i + i, limit, i do marks[multiple] = false end
    end
  end
end
print(primes)
