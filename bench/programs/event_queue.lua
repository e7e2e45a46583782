-- Events, as small tables with an integer tag, pass through a queue; handlers post further events.
local FRAMES = 4500 -- size

local floor, abs, min = math.floor, math.abs, math.min
local MOVE, ATTACK, DAMAGE, HEAL, DIED, SAY = 1, 2, 3, 4, 5, 6
local UNITS = 256
local BARKS = { "ouch", "for the king", "need healing", "over here" }
local units, queue, tail = {}, {}, 0
local deaths, chatter = 0, 0
local seed = 7340033

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function post(event)
  tail = tail + 1
  queue[tail] = event
end

local function post_input()
  local id = roll(UNITS) + 1
  local kind = roll(10)
  if kind < 4 then
    local dx = (roll(9) - 4) * 0.25
    post({ MOVE, id, dx, (roll(9) - 4) * 0.25 })
  elseif kind < 8 then
    post({ ATTACK, id, roll(UNITS) + 1 })
  elseif kind < 9 then
    post({ HEAL, id, 5 + roll(20) })
  else
    post({ SAY, id, BARKS[roll(#BARKS) + 1] })
  end
end

local function dispatch(event)
  local tag, id = event[1], event[2]
  local unit = units[id]
  if tag == MOVE then
    unit.x, unit.y = unit.x + event[3], unit.y + event[4]
  elseif tag == ATTACK then
    local target = units[event[3]]
    local dx, dy = unit.x - target.x, unit.y - target.y
    if dx * dx + dy * dy < 100.0 then post({ DAMAGE, event[3], id, 5 + roll(30) }) end
  elseif tag == DAMAGE then
    if unit.hp > 0 then
      local amount = event[4]
      unit.hp = unit.hp - amount
      if unit.hp <= 0 then post({ DIED, id, event[3] })
      elseif amount > 28 then post({ SAY, id, "ouch" }) end
    end
  elseif tag == HEAL then
    if unit.hp > 0 then unit.hp = min(unit.hp + event[3], 100) end
  elseif tag == DIED then
    local killer = units[event[3]]
    deaths = deaths + 1
    killer.gold = killer.gold + 10
    unit.x, unit.y, unit.hp = 0.0, 0.0, 100
    post({ HEAL, event[3], 15 })
  else
    chatter = fold(chatter, id - 1 + #event[3])
  end
end

for i = 1, UNITS do units[i] = { x = 0.0, y = 0.0, hp = 100, gold = 0 } end
local handled, sum = 0, 0
for _ = 1, FRAMES do
  for _ = 1, 300 do post_input() end
  local head = 0
  while head < tail do
    head = head + 1
    dispatch(queue[head])
  end
  handled, tail = handled + head, 0
end
for i = 1, UNITS do
  local unit = units[i]
  sum = fold(sum, unit.hp + unit.gold + floor(abs(unit.x + unit.y) * 4.0))
end
print(handled)
print(deaths)
print(chatter)
print(sum)
