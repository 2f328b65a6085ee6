-- Recursion and closures.
local function paths(width, height)
  if width == 0 or height == 0 then return 1 end
  return paths(width - 1, height) + paths(width, height - 1)
end

local function counter()
  local count = 0
  return function(step)
    count = count + step
    return count
  end
end

local add = counter()
for i = 1, 2000000 do add(i % 7) end
print(paths(12, 12), add(0))
