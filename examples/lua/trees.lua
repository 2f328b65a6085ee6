-- Many small tables, for the allocator and the collector.
local function grow(depth)
  if depth == 0 then return {} end
  return {left = grow(depth - 1), right = grow(depth - 1)}
end

local function count(tree)
  return tree.left and 1 + count(tree.left) + count(tree.right) or 1
end

local nodes = 0
for _ = 1, 250 do nodes = nodes + count(grow(11)) end
print(nodes)
