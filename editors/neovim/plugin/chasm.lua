-- Recognises .chasm files, starts `chasm lsp` for them, and tells nvim-dap of `chasm dap`.

local group = vim.api.nvim_create_augroup("chasm", {})

---One server for all buffers: it finds each file's program by itself.
---@type integer?
local client_id

---@param buffer integer
local function attach(buffer)
  if not (client_id and vim.lsp.get_client_by_id(client_id)) then
    local config = { name = "chasm", cmd = { vim.g.chasm_path or "chasm", "lsp" }, root_dir = vim.fn.getcwd() }
    -- Neovim 0.7 has only `start_client`.
    client_id = (vim.lsp.start or vim.lsp.start_client)(config)
  end
  if client_id then
    vim.lsp.buf_attach_client(buffer, client_id)
  end
end

---What the user has set up stays.
local function offer_debugger()
  local is_installed, dap = pcall(require, "dap")
  if not is_installed then
    return
  end
  dap.adapters.chasm = dap.adapters.chasm
    or { type = "executable", command = vim.g.chasm_path or "chasm", args = { "dap" } }
  dap.configurations.chasm = dap.configurations.chasm
    or {
      { type = "chasm", request = "launch", name = "Debug this file", program = "${file}" },
      { type = "chasm", request = "launch", name = "Debug the project", program = "${workspaceFolder}" },
    }
end

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  group = group,
  pattern = "*.chasm",
  command = "setfiletype chasm",
})

vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = "chasm",
  ---@param event { buf: integer }
  callback = function(event)
    vim.cmd([[setlocal expandtab shiftwidth=2 comments=:# commentstring=#\ %s]])
    vim.cmd("setlocal omnifunc=v:lua.vim.lsp.omnifunc tagfunc=v:lua.vim.lsp.tagfunc")
    attach(event.buf)
    offer_debugger()
  end,
})
