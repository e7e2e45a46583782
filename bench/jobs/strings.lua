-- The jobs of strings.chasm that have a counterpart here.
local NAMES = { "giant bat ", " cave troll", "slime", "the old merchant of the north" }

local function prose(n) return ("a cave, a bat\nand more "):rep(n / 5) end
local jobs = {}

function jobs.append(n)
  local pieces = {}
  for i = 1, n do pieces[i] = "word " end
  return #table.concat(pieces)
end

function jobs.builder(n)
  local pieces = {}
  for i = 1, n do pieces[i] = string.char(97 + i % 26) end
  return #table.concat(pieces)
end

function jobs.split_and_join(n)
  local words = {}
  for word in prose(n):gmatch("([^ ]*) ") do words[#words + 1] = word end
  words[#words + 1] = ""
  return #table.concat(words, ", ")
end

function jobs.replace(n)
  return #prose(n):gsub("cave", "dungeon")
end

function jobs.find(n)
  return (prose(n) .. "cavern"):find("cavern", 1, true) - 1
end

function jobs.find_in_short(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + (NAMES[i % 4 + 1]:find("bat", 1, true) and 1 or 0) end
  return sum
end

function jobs.case_and_trim(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + #NAMES[i % 4 + 1]:upper():match("^%s*(.-)%s*$") end
  return sum
end

function jobs.slice_letters(n)
  local text = prose(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + (text:sub(i + 1, i + 1) == "a" and 1 or 0) end
  return sum
end

function jobs.int_text(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + tonumber(tostring(i * 37)) end
  return sum
end

function jobs.float_text(n)
  local sum = 0
  for i = 0, n - 1 do sum = sum + #("%g"):format(i * 0.37) + #("%.2f"):format(i * 0.37) end
  return sum
end

function jobs.parse_floats(n)
  local numbers = { "12.5", "-0.375" }
  local sum = 0
  for i = 0, n - 1 do sum = sum + tonumber(numbers[i % 2 + 1]) end
  return math.floor(sum)
end

function jobs.write_and_read_file(n)
  local file = assert(io.open("job.txt", "wb"))
  file:write(prose(n))
  file:close()
  local lines = {}
  for line in io.lines("job.txt") do lines[#lines + 1] = line end
  return #lines
end

return jobs
