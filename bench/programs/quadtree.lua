-- Rebuilds a quadtree of drifting points each frame, and counts those inside many boxes.
local FRAMES = 250 -- size

local abs = math.abs
local points, node_count = {}, 0
local seed = 987123

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function new_node(x, y, half)
  node_count = node_count + 1
  return { x = x, y = y, half = half, children = false, members = {} }
end

local function insert(node, point)
  while node.children do
    node = node.children[(point.x >= node.x and 2 or 1) + (point.y >= node.y and 2 or 0)]
  end
  local members = node.members
  members[#members + 1] = point
  if #members <= 8 or node.half < 2 then return end
  local x, y, half = node.x, node.y, node.half * 0.5
  node.children = {
    new_node(x - half, y - half, half), new_node(x + half, y - half, half),
    new_node(x - half, y + half, half), new_node(x + half, y + half, half),
  }
  for i = 1, #members do insert(node, members[i]) end
end

local function count_near(node, x, y, reach)
  if abs(node.x - x) > node.half + reach or abs(node.y - y) > node.half + reach then return 0 end
  local count, children, members = 0, node.children, node.members
  if children then
    for k = 1, 4 do count = count + count_near(children[k], x, y, reach) end
  else
    for i = 1, #members do
      local point = members[i]
      if abs(point.x - x) <= reach and abs(point.y - y) <= reach then count = count + 1 end
    end
  end
  return count
end

for i = 1, 2000 do
  points[i] = { x = roll(1024), y = roll(1024), vx = roll(17) * 0.25 - 2, vy = roll(17) * 0.25 - 2 }
end
local sum = 0
for _ = 1, FRAMES do
  for i = 1, #points do
    local point = points[i]
    if point.x + point.vx < 0 or point.x + point.vx > 1024 then point.vx = -point.vx end
    if point.y + point.vy < 0 or point.y + point.vy > 1024 then point.vy = -point.vy end
    point.x, point.y = point.x + point.vx, point.y + point.vy
  end
  node_count = 0
  local root = new_node(512, 512, 512)
  for i = 1, #points do insert(root, points[i]) end
  for i = 1, 500 do sum = fold(sum, count_near(root, points[i].x, points[i].y, 24)) end
end
print(node_count)
print(sum)
