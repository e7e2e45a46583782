-- movers.chasm, with the same linked cells as the module `spatial`. Results go into tables that are used again.
local floor, max, band = math.floor, math.max, bit.band
local CELL, MASK = 32, 16383
local boxes, links, buckets, spare, turn = {}, {}, {}, 0, 0
for bucket = 0, MASK do buckets[bucket] = 0 end

local function bucket_of(x, y) return band(x + y * 10125, MASK) end

local function link(id, box)
  for y = box.y0, box.y1 do
    for x = box.x0, box.x1 do
      local bucket, at = bucket_of(x, y), spare
      if at > 0 then spare = links[at].next else at = #links + 1; links[at] = { id = 0, x = 0, y = 0, next = 0 } end
      local one = links[at]
      one.id, one.x, one.y, one.next = id, x, y, buckets[bucket]
      buckets[bucket] = at
    end
  end
end

local function unlink(id, box)
  for y = box.y0, box.y1 do
    for x = box.x0, box.x1 do
      local bucket = bucket_of(x, y)
      local before, at = 0, buckets[bucket]
      while links[at].id ~= id do before, at = at, links[at].next end
      local one = links[at]
      if before == 0 then buckets[bucket] = one.next else links[before].next = one.next end
      one.id, one.next, spare = 0, spare, at
    end
  end
end

local function move(id, x, y, w, h)
  local box = boxes[id]
  local x0, y0, x1, y1 = floor(x / CELL), floor(y / CELL), floor((x + w) / CELL), floor((y + h) / CELL)
  box.left, box.top, box.right, box.bottom = x, y, x + w, y + h
  if x0 ~= box.x0 or y0 ~= box.y0 or x1 ~= box.x1 or y1 ~= box.y1 then
    unlink(id, box)
    box.x0, box.y0, box.x1, box.y1 = x0, y0, x1, y1
    link(id, box)
  end
end

local function find_pairs(found)
  local count = 0
  for at = 1, #links do
    local one = links[at]
    local other = one.id > 0 and one.next or 0
    while other > 0 do
      local next = links[other]
      other = next.next
      if next.x == one.x and next.y == one.y then
        local a, b = boxes[one.id], boxes[next.id]
        if a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom
          and one.x == max(a.x0, b.x0) and one.y == max(a.y0, b.y0) then
          found[count + 1], found[count + 2], count = a.item, b.item, count + 2
        end
      end
    end
  end
  return count
end

local function in_box(left, top, w, h, found)
  local count, right, bottom = 0, left + w, top + h
  turn = turn + 1
  for y = floor(top / CELL), floor(bottom / CELL) do
    for x = floor(left / CELL), floor(right / CELL) do
      local at = buckets[bucket_of(x, y)]
      while at > 0 do
        local box = boxes[links[at].id]
        at = links[at].next
        if box.turn ~= turn and box.left < right and left < box.right and box.top < bottom and top < box.bottom then
          box.turn, count = turn, count + 1
          found[count] = box.item
        end
      end
    end
  end
  return count
end

local seed = 1
local function roll(count)
  seed = seed * 16807 % 2147483647
  return seed % count
end

local movers, found, total = {}, {}, 0
for id = 1, 5000 do
  movers[id] = { x = roll(2000), y = roll(2000), dx = roll(17) / 4 - 2, dy = roll(17) / 4 - 2 }
  boxes[id] = { item = id - 1, left = 0, top = 0, right = 0, bottom = 0, x0 = 0, y0 = 0, x1 = -1, y1 = -1, turn = 0 }
  move(id, movers[id].x, movers[id].y, 12, 12)
end
for _ = 1, 1000 do
  for id = 1, #movers do
    local mover = movers[id]
    if mover.x < 0 or mover.x > 2000 then mover.dx = -mover.dx end
    if mover.y < 0 or mover.y > 2000 then mover.dy = -mover.dy end
    mover.x, mover.y = mover.x + mover.dx, mover.y + mover.dy
    move(id, mover.x, mover.y, 12, 12)
  end
  for index = 1, find_pairs(found) do total = total + found[index] end
  for id = 1, 500 do total = total + in_box(movers[id].x - 20, movers[id].y - 20, 52, 52, found) end
end
print(string.format("%d", total))
