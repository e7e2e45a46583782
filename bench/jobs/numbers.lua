-- The jobs of numbers.chasm that have a counterpart here.
local function unit(t) return math.max(0, math.min(t, 1)) end
local function byte(channel) return math.max(0, math.min(channel, 255)) end
local function rgb(r, g, b) return bit.bor(bit.lshift(byte(r), 24), bit.lshift(byte(g), 16), bit.lshift(byte(b), 8), 255) end
local function move_toward(from, to, step) return from + math.max(-step, math.min(to - from, step)) end
local function overlap(x, y, w, h, x2, y2, w2, h2) return x < x2 + w2 and x2 < x + w and y < y2 + h2 and y2 < y + h end

local function smooth_step(from, to, x)
  local t = unit((x - from) / (to - from))
  return t * t * (3 - 2 * t)
end
local jobs = {}

function jobs.trigonometry(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + math.sin(i * 0.01) + math.cos(i * 0.02) + math.atan2(i, 50) end
  return math.floor(sum)
end

function jobs.powers(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + i ^ 0.7 + math.exp(i % 5) + math.log(i + 1) end
  return math.floor(sum)
end

function jobs.squares(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + (i * 0.5) ^ 2 end
  return math.floor(sum)
end

function jobs.rounding(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + math.floor(i * 0.3) + math.ceil(i * 0.7) + math.floor(i * 0.25 + 0.5) + i * 0.125 % 1 end
  return math.floor(sum)
end

function jobs.float_remainder(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + i * 1.25 % 360 end
  return math.floor(sum)
end

function jobs.wrapping(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + i * 1.25 % 800 + (50 - math.abs(i % 100 - 50)) + math.floor(i / 16 + 0.5) * 16 end
  return math.floor(sum)
end

function jobs.motion(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + (2 + (i - 2) * 0.25) + move_toward(i, 500, 3) + smooth_step(0, 512, i) end
  return math.floor(sum)
end

function jobs.easing(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + (1 - (1 - unit(i / 1024)) ^ 2) + unit(i / 2048) ^ 3 end
  return math.floor(sum)
end

function jobs.vectors(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + math.sqrt((i - 7) ^ 2 + 36) + i / math.sqrt(i * i + 16) end
  return math.floor(sum)
end

function jobs.overlap(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + (overlap(i % 64, 5, 8, 8, 20, 9, 16, 16) and 1 or 0) end
  return sum
end

function jobs.bits(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + bit.bxor(bit.lshift(i, 3), bit.band(i, 85)) end
  return sum
end

function jobs.colours(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + bit.band(bit.rshift(rgb(i % 256, i % 200, 9), 16), 255) end
  return sum
end

function jobs.chance(n)
  local sum = 0
  for _ = 1, n do sum = sum + (math.random() + math.random(0, 5) < 7 and 1 or 0) end
  return sum
end

return jobs
