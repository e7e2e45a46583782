-- Two teams take turns in automatic battles, with poison, shields and stuns that wear off.
local BATTLES = 10000 -- size

local max = math.max
local POISON, SHIELD, STUN = 0, 1, 2
local seed = 424242

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function recruit()
  local team = {}
  for i = 1, 6 do team[i] = { health = 60 + roll(60), attack = 8 + roll(8), statuses = {} } end
  return team
end

local function weakest(team)
  local best
  for i = 1, #team do
    local fighter = team[i]
    if fighter.health > 0 and (not best or fighter.health < best.health) then best = fighter end
  end
  return best
end

local function endure(fighter)
  local statuses, may_act, k = fighter.statuses, true, 1
  local count = #statuses
  while k <= count do
    local status = statuses[k]
    if status.kind == POISON then
      fighter.health = fighter.health - status.amount
    elseif status.kind == STUN then
      may_act = false
    end
    status.turns = status.turns - 1
    if status.turns == 0 then
      statuses[k] = statuses[count]
      statuses[count] = nil
      count = count - 1
    else
      k = k + 1
    end
  end
  return may_act and fighter.health > 0
end

local function strike(fighter, damage)
  local statuses = fighter.statuses
  for k = 1, #statuses do
    if statuses[k].kind == SHIELD then damage = damage - statuses[k].amount end
  end
  fighter.health = fighter.health - max(damage, 1)
end

local function afflict(fighter, kind, amount, turns)
  fighter.statuses[#fighter.statuses + 1] = { kind = kind, amount = amount, turns = turns }
end

local function take_turn(team, foes)
  for i = 1, #team do
    local fighter = team[i]
    if fighter.health > 0 and endure(fighter) then
      local target = weakest(foes)
      if not target then return false end
      local choice = roll(8)
      if choice == 0 then
        afflict(target, POISON, 2 + roll(4), 4)
      elseif choice == 1 then
        afflict(weakest(team), SHIELD, 3 + roll(3), 3)
      elseif choice == 2 then
        afflict(target, STUN, 0, 1)
      else
        strike(target, fighter.attack + roll(6))
      end
    end
  end
  return weakest(foes) ~= nil
end

local rounds, sum = 0, 0
for _ = 1, BATTLES do
  local red = recruit()
  local blue = recruit()
  while take_turn(red, blue) and take_turn(blue, red) do rounds = rounds + 1 end
  for i = 1, #red do sum = fold(sum, max(red[i].health, 0)) end
end
print(rounds)
print(sum)
