-- Skeletal animation: samples keyframes, poses a tree of bones and bends a mesh to it.
local POSES = 60000 -- size

local floor, max, sqrt = math.floor, math.max, math.sqrt
local BONE_COUNT = 32
local seed = 271828

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function apply(t, x, y)
  return t.cos * x - t.sin * y + t.x, t.sin * x + t.cos * y + t.y
end

local function combine(outer, cos, sin, x, y)
  return outer.cos * cos - outer.sin * sin, outer.sin * cos + outer.cos * sin, apply(outer, x, y)
end

local function mix(a, b, t) return a + (b - a) * t end

local function sample(keys, time)
  local next = 2
  while keys[next].time < time do next = next + 1 end
  local a, b = keys[next - 1], keys[next]
  local t = (time - a.time) / (b.time - a.time)
  local c, s = mix(a.cos, b.cos, t), mix(a.sin, b.sin, t)
  local length = sqrt(c * c + s * s)
  return c / length, s / length, mix(a.x, b.x, t), mix(a.y, b.y, t)
end

local bones, mesh, world, skin = {}, {}, {}, {}
for i = 1, BONE_COUNT do
  local bone = { parent = max(i - 1 - roll(3), 1), keys = {} }
  local spans = 2 + roll(10)
  for k = 0, spans do
    bone.keys[k + 1] = { time = k / spans, cos = 1.0, sin = roll(100) * 0.01 - 0.5, x = 8.0 + roll(4), y = roll(3) }
  end
  bones[i], world[i] = bone, { cos = 1.0, sin = 0.0, x = 0.0, y = 0.0 }
end
for i = 1, 200 do
  local first = roll(BONE_COUNT) + 1
  mesh[i] = { x = roll(12), y = roll(9) - 4, first = first, second = bones[first].parent, weight = roll(64) / 128.0 }
end

local sum = 0
for n = 0, POSES - 1 do
  local time = roll(1000) / 1000.0
  for i = 1, #bones do
    local bone, out = bones[i], world[i]
    local cos, sin, x, y = sample(bone.keys, time)
    if i > 1 then cos, sin, x, y = combine(world[bone.parent], cos, sin, x, y) end
    out.cos, out.sin, out.x, out.y = cos, sin, x, y
  end
  for i = 1, #mesh do
    local vertex = mesh[i]
    local ax, ay = apply(world[vertex.first], vertex.x, vertex.y)
    local bx, by = apply(world[vertex.second], vertex.x, vertex.y)
    skin[i * 2 - 1] = mix(ax, bx, vertex.weight)
    skin[i * 2] = mix(ay, by, vertex.weight)
  end
  sum = fold(sum, floor(skin[n % #skin + 1] * 16.0 + 16000.0))
end
print(sum)
