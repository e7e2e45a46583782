-- A scene graph whose nodes know their parents. Each frame places every node, and replaces some limbs, which are cycles.
local FRAMES = 3000 -- size

local seed = 97531

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function grow(parent, depth)
  local node = { offset = roll(100), place = 0, parent = parent, child = false, sibling = parent.child }
  parent.child = node
  if depth == 0 then return end
  for _ = 1, 1 + roll(3) do grow(node, depth - 1) end
end

local function place(node)
  local parent = node.parent
  local total = node.offset + (parent and parent.place or 0)
  node.place = total
  local child = node.child
  while child do
    total = total + place(child)
    child = child.sibling
  end
  return total
end

local actors = {}
for i = 1, 64 do actors[i] = { offset = i - 1, place = 0, parent = false, child = false, sibling = false } end
local sum = 0
for _ = 1, FRAMES do
  for _ = 1, 16 do
    local actor = actors[roll(64) + 1]
    actor.child = false
    grow(actor, 4)
  end
  for i = 1, #actors do sum = (sum * 31 + place(actors[i])) % 1000000007 end
end
print(sum)
