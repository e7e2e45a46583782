-- Villagers who eat, sleep, flee and work, as a behaviour tree decides each tick.
local TICKS = 1500 -- size

local SELECTOR, SEQUENCE, INVERT, ABOVE, ADD, CHANCE = 1, 2, 3, 4, 5, 6
local HUNGER, TIRED, FEAR, FOOD, GOLD = 1, 2, 3, 4, 5
local seed = 424243

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

local function selector(children) return { kind = SELECTOR, children = children } end
local function sequence(children) return { kind = SEQUENCE, children = children } end
local function invert(child) return { kind = INVERT, children = { child } } end
local function above(stat, amount) return { kind = ABOVE, stat = stat, amount = amount } end
local function add(stat, amount) return { kind = ADD, stat = stat, amount = amount } end
local function chance(percent) return { kind = CHANCE, amount = percent } end

local function run(node, stats)
  local kind = node.kind
  if kind == SELECTOR then
    local children = node.children
    for i = 1, #children do
      if run(children[i], stats) then return true end
    end
    return false
  elseif kind == SEQUENCE then
    local children = node.children
    for i = 1, #children do
      if not run(children[i], stats) then return false end
    end
    return true
  elseif kind == INVERT then
    return not run(node.children[1], stats)
  elseif kind == ABOVE then
    return stats[node.stat] > node.amount
  elseif kind == ADD then
    stats[node.stat] = stats[node.stat] + node.amount
    return true
  end
  return roll(100) < node.amount
end

local flee = sequence { above(FEAR, 0), add(FEAR, -1), add(TIRED, 3) }
local buy = sequence { above(GOLD, 4), add(GOLD, -5), add(FOOD, 2) }
local forage = sequence { chance(30), add(FOOD, 1) }
local eat = sequence { above(HUNGER, 40), selector { above(FOOD, 0), buy, forage }, add(FOOD, -1), add(HUNGER, -35) }
local sleep = sequence { above(TIRED, 60), invert(above(HUNGER, 70)), add(TIRED, -50), add(HUNGER, 5) }
local scare = sequence { chance(3), add(FEAR, 4) }
local work = sequence { invert(above(GOLD, 50)), chance(60), add(GOLD, 1), add(TIRED, 2), add(HUNGER, 3) }
local tree = selector { flee, eat, sleep, scare, work, sequence { add(HUNGER, 2), add(TIRED, 1) } }

local villagers = {}
for i = 1, 1000 do villagers[i] = { roll(50), roll(50), 0, roll(3), roll(10) } end
for _ = 1, TICKS do
  for i = 1, #villagers do run(tree, villagers[i]) end
end
local gold, sum = 0, 0
for _, stats in ipairs(villagers) do
  gold = gold + stats[GOLD]
  for _, value in ipairs(stats) do sum = fold(sum, value) end
end
print(gold)
print(sum)
