-- Opens the file, and prints what Neovim shows, as a line of JSON, until it is stopped.
vim.opt.runtimepath:prepend(arg[1])
vim.cmd.runtime("plugin/jev.lua")
local notified = ""
vim.notify = function(text)
  notified = text
end
require("jev").setup()
vim.cmd.edit(arg[2])
local file, file_window = vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_win()

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

vim.cmd.JevStatus()
local view = vim.api.nvim_get_current_buf()
vim.cmd.checkhealth("jev")
local health = vim.api.nvim_get_current_buf()

while true do
  vim.wait(100)
  vim.cmd.checktime(tostring(file))
  local line = vim.api.nvim_eval_statusline("%{v:lua.require'jev'.statusline()}", { winid = file_window })
  io.stdout:write(vim.json.encode({
    state = line.str:lower(),
    marked = vim.tbl_map(function(diagnostic)
      return diagnostic.lnum + 1
    end, vim.diagnostic.get(file)),
    notified = notified,
    view = text_of(view),
    health = text_of(health),
  }), "\n")
  io.stdout:flush()
end
