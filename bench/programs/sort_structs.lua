-- Sprites ordered by layer, then depth: a merge sort of a new scene, then an
-- insertion sort each frame as the sprites drift. The tables are reused.
local SCENES = 130 -- size

local floor = math.floor
local COUNT = 4096
local seed = 771177

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function before(a, b)
  local a_layer, b_layer = a.layer, b.layer
  if a_layer ~= b_layer then return a_layer < b_layer end
  return a.depth < b.depth
end

local function merge_sort(items, scratch, lo, hi) -- hi is excluded
  if hi - lo < 2 then return end
  local mid = floor((lo + hi) / 2)
  merge_sort(items, scratch, lo, mid)
  merge_sort(items, scratch, mid, hi)
  for i = lo, mid - 1 do scratch[i] = items[i] end
  local left, right, out = lo, mid, lo
  while left < mid do
    local a, b = scratch[left], items[right]
    if right < hi and before(b, a) then
      items[out] = b
      right = right + 1
    else
      items[out] = a
      left = left + 1
    end
    out = out + 1
  end
end

local function insertion_sort(items)
  local shifts = 0
  for i = 2, #items do
    local item = items[i]
    local j = i
    while j > 1 do
      local other = items[j - 1]
      if not before(item, other) then break end
      items[j] = other
      j = j - 1
    end
    items[j] = item
    shifts = shifts + i - j
  end
  return shifts
end

local sprites, scratch = {}, {}
for i = 1, COUNT do
  sprites[i] = { layer = 0, depth = 0.0, speed = 0.0, id = 0 }
  scratch[i] = false
end
local shifts, sum = 0, 0
for _ = 1, SCENES do
  for i = 1, COUNT do
    local s = sprites[i]
    s.layer = roll(8)
    s.depth = roll(60000) / 100.0
    s.speed = (roll(2001) - 1000) / 200.0
    s.id = i - 1
  end
  merge_sort(sprites, scratch, 1, COUNT + 1)
  for _ = 1, 8 do
    for i = 1, COUNT do
      local s = sprites[i]
      s.depth = s.depth + s.speed
    end
    shifts = shifts + insertion_sort(sprites)
  end
  for i = 1, COUNT do sum = fold(sum, sprites[i].id) end
end
print(shifts)
print(sum)
