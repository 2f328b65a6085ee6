-- Coroutines, metamethods and floating point, which no other script here uses.
local Point = {}
Point.__add = function(a, b) return setmetatable({a[1] + b[1], a[2] + b[2]}, Point) end

local spiral = coroutine.wrap(function()
  for i = 1, math.huge do
    coroutine.yield(setmetatable({math.cos(i / 10), math.sin(i / 10)}, Point))
  end
end)

local sum = spiral()
for _ = 1, 350000 do sum = sum + spiral() end
print(string.format("%.3f %.3f", sum[1], sum[2]))
