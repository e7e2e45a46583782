-- Shuffles a deck, deals five-card poker hands and ranks them.
local DEALS = 95000 -- size

local floor = math.floor
local PLAYERS = 8
local counts, keys = {}, { 0, 0, 0, 0, 0 }
local seed = 424242

local function roll(n)
  seed = (seed * 16807) % 2147483647
  return seed % n
end

local function fold(h, v)
  return (h * 31 + v) % 1000000007
end

-- The category, then the ranks in tie-breaking order, as the digits of a base-13 number.
local function rank_hand(hand)
  for r = 1, 13 do counts[r] = 0 end
  local flush, suit = true, hand[1].suit
  for i = 1, 5 do
    local card = hand[i]
    local r = card.rank + 1
    counts[r] = counts[r] + 1
    if card.suit ~= suit then flush = false end
  end
  for i = 1, 5 do
    local rank = hand[i].rank
    local key, j = counts[rank + 1] * 13 + rank, i
    while j > 1 and keys[j - 1] < key do
      keys[j] = keys[j - 1]
      j = j - 1
    end
    keys[j] = key
  end
  local most = floor(keys[1] / 13)
  local wheel = most == 1 and keys[1] % 13 == 12 and keys[2] % 13 == 3
  local straight = wheel or (most == 1 and keys[1] - keys[5] == 4)
  local paired = floor(keys[4] / 13) == 2
  local value = 0
  if straight then value = flush and 8 or 4
  elseif flush then value = 5
  elseif most == 4 then value = 7
  elseif most == 3 then value = paired and 6 or 3
  elseif most == 2 then value = paired and 2 or 1 end
  if wheel then keys[1] = 0 end
  for i = 1, 5 do value = value * 13 + keys[i] % 13 end
  return value
end

local deck, hands, tally = {}, {}, {}
for i = 0, 51 do deck[i + 1] = { rank = i % 13, suit = floor(i / 13) } end -- rank 0 is a two, 12 an ace
for p = 1, PLAYERS do hands[p] = {} end
for i = 1, 9 do tally[i] = 0 end
local sum = 0
for _ = 1, DEALS do
  for i = 2, #deck do
    local j = roll(i) + 1
    deck[i], deck[j] = deck[j], deck[i]
  end
  for round = 1, 5 do
    for p = 1, PLAYERS do hands[p][round] = deck[(round - 1) * PLAYERS + p] end
  end
  local best, winner = -1, 0
  for p = 1, PLAYERS do
    local value = rank_hand(hands[p])
    local category = floor(value / 371293) + 1 -- 13 to the fifth
    tally[category] = tally[category] + 1
    if value > best then best, winner = value, p - 1 end
  end
  sum = fold(fold(sum, winner), best)
end
for i = 1, 9 do print(tally[i]) end
print(sum)
