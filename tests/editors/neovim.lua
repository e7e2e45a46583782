-- Uses the language server through Neovim's own client, in an empty folder. `.ci/checks/neovim` runs it.

local PATIENCE_MS = 60000

---@param what string
---@param found any
---@param expected any
local function expect(what, found, expected)
  assert(vim.deep_equal(found, expected), what .. ": " .. vim.inspect(found) .. " is not " .. vim.inspect(expected))
end

---Waits until the editor shows something.
---@param what string
---@param look fun(): any
---@param expected any
local function await(what, look, expected)
  vim.wait(PATIENCE_MS, function()
    return vim.deep_equal(look(), expected)
  end, 10)
  expect(what, look(), expected)
end

---Puts the cursor at the start of the first match of this literal text.
---@param text string
local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, "there is no " .. text)
end

---@return string
local function line()
  return vim.api.nvim_get_current_line()
end

---Each code with the text that it underlines.
---@param buffer integer
---@return fun(): string[]
local function problems(buffer)
  return function()
    local found = {}
    for _, one in ipairs(vim.diagnostic.get(buffer)) do
      local text = vim.api.nvim_buf_get_lines(buffer, one.lnum, one.lnum + 1, false)[1] or ""
      table.insert(found, one.code .. " " .. text:sub(one.col + 1, one.end_col))
    end
    return found
  end
end

---@return string? first_line of the floating window, which is then closed
local function take_popup()
  local window = vim.b.lsp_floating_preview
  if window and vim.api.nvim_win_is_valid(window) then
    local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
    vim.api.nvim_win_close(window, true)
    return lines[1]:find("^```") and lines[2] or lines[1]
  end
end

---@param what string
---@param expected string
local function await_popup(what, expected)
  local shown
  vim.wait(PATIENCE_MS, function()
    shown = take_popup()
    return shown ~= nil
  end, 10)
  expect(what, shown, expected)
end

---@param list fun(): { text: string }[]
---@return fun(): integer
local function length(list)
  return function()
    return #list()
  end
end

---@return string[] words that Neovim would offer at the cursor
local function completions()
  local position = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", position, PATIENCE_MS))
  return vim.tbl_map(function(item)
    return item.textEdit.newText
  end, assert(answer).result)
end

local function write_project()
  vim.fn.mkdir("the [foes] é")
  vim.fn.writefile({
    "\239\187\191defstruct Slime do hp :: int end\r",
    "# Takes hit points away.\r",
    "def hurt(slime :: Slime, by :: int) :: Slime do\r",
    '  print("😀 #{@score}")  slime with { hp: slime.hp - by }\r',
    "end\r",
  }, "the [foes] é/slime.chasm")
  vim.fn.writefile({
    'import "the [foes] é/slime"',
    "@score = 0",
    "@boss = Slime{ hp: 9 }",
    "def on_draw() do",
    "  bonus :: frame = 2",
    '  print("é😀")  @score = bonus',
    '  print("é😀")  @boss = hurt(@boss, bonsu)',
    "end",
  }, "main.chasm")
end

local function mend_errors()
  await("diagnostics", problems(0), { "E008 bonus", "E001 bonsu" })
  vim.ui.select = function(actions, _, choose)
    choose(actions[1], 1)
  end
  go_to("bonsu")
  vim.lsp.buf.code_action()
  await("the spelling fix", line, '  print("é😀")  @boss = hurt(@boss, bonus)')
  go_to("@score = bonus")
  vim.lsp.buf.code_action()
  await("the lifetime fix", line, '  print("é😀")  @score = copy_to_script(bonus)')
  await("diagnostics after the fixes", problems(0), {})
end

local function read_code()
  go_to("bonus)")
  vim.lsp.buf.hover()
  await_popup("hover", "bonus :: int")
  go_to("@boss, ")
  vim.lsp.buf.signature_help()
  await_popup("signature help", "hurt(slime :: Slime, by :: int) :: Slime")
  vim.lsp.buf.references()
  await("references", length(vim.fn.getqflist), 3)
  vim.cmd("cclose")
  vim.fn.setqflist({})
  vim.lsp.buf.document_symbol()
  await("symbols", function()
    return #vim.fn.getqflist() + #vim.fn.getloclist(0)
  end, 3)
  vim.cmd("cclose | lclose")
end

local function type_unfinished_code()
  go_to("end")
  vim.cmd('normal! O  if "😀" != "" and @boss.')
  vim.cmd("normal! $l")
  expect("completion", completions(), { "hp", "hurt" })
  vim.cmd("normal! dd")
end

local function work_across_files()
  local main = vim.api.nvim_get_current_buf()
  go_to("hurt(")
  vim.lsp.buf.definition()
  await("definition", line, "def hurt(slime :: Slime, by :: int) :: Slime do")
  go_to("hp - by")
  vim.lsp.buf.rename("health")
  await("rename", line, '  print("😀 #{@score}")  slime with { health: slime.health - by }')
  expect("rename in the importer", vim.api.nvim_buf_get_lines(main, 2, 3, true), { "@boss = Slime{ health: 9 }" })
  go_to("hurt(")
  vim.cmd("normal! cwharm")
  await("the importer's diagnostics, before saving", problems(main), { "E005 hurt" })
  vim.cmd("normal! bcwhurt")
  await("the importer's diagnostics, mended", problems(main), {})
  vim.cmd("buffer " .. main)
end

local function format()
  go_to("@score = 0")
  local request = vim.lsp.buf.format or vim.lsp.buf.formatting
  request()
  await("formatting", function()
    return vim.api.nvim_buf_get_lines(0, 1, 3, true)
  end, { "@score = 0", "@boss  = Slime{ health: 9 }" })
end

local function highlight()
  for text, group in pairs({ ["@boss"] = "chasmAttribute", frame = "chasmLifetime", ["é😀"] = "chasmString" }) do
    go_to(text)
    expect("highlighting", vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name"), group)
  end
  vim.cmd("new | set syntax=chasm")
  for marked, group in pairs({
    ["$defclass Node[T] do"] = "chasmKeyword",
    ["$defclass = 1"] = "",
    ["xs.map($fn(x) -> x end)"] = "chasmKeyword",
    ["def hit(u :: $ref Unit) do"] = "chasmLifetime",
    ["x = a ?? $nil"] = "chasmNil",
    ['import "queue" $as q'] = "chasmKeyword",
    ["$as = 1"] = "",
    ["for i in 9..-1 $by -1 do"] = "chasmKeyword",
    ["for i in 0..9 do return $by end"] = "",
    ['"#{n:$#x} a"'] = "chasmSpecification",
    ['"#{n:#x} $a"'] = "chasmString",
    ['"#{f(n:$1)}"'] = "chasmNumber",
    ['"#{P{ n:$1 }}"'] = "chasmNumber",
    ["P{ n:$1 }"] = "chasmNumber",
  }) do
    vim.fn.append("$", (marked:gsub("%$", "")))
    expect(marked, vim.fn.synIDattr(vim.fn.synID(vim.fn.line("$"), marked:find("%$"), 1), "name"), group)
  end
  vim.cmd("bwipeout!")
end

local has_passed, failure = xpcall(function()
  write_project()
  vim.cmd("set hidden virtualedit=onemore | edit main.chasm")
  mend_errors()
  read_code()
  type_unfinished_code()
  work_across_files()
  format()
  highlight()
  vim.cmd("wall")
end, debug.traceback)
if not has_passed then
  io.stderr:write("\n", tostring(failure), "\n")
end
vim.cmd(has_passed and "qall!" or "cquit")
