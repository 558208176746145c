-- Runs one jev-server for each project, beside any other language server, and keeps the statuses that it sends.
local report = require("jev.report")

local M = {}

M.options = { cmd = { "jev-server" }, root_markers = { ".git", "jev.toml" }, receipts = true }

-- By client id, the most recently active session first.
local sessions = {}

local function remember(_, status, context)
  local earlier = vim.iter(sessions[context.client_id] or {}):find(function(other)
    return other.sessionId == status.sessionId
  end)
  -- A receipt that was there when the editor started is old news.
  if M.options.receipts and earlier and status.receipt and status.receipt ~= earlier.receipt then
    vim.notify("jev: " .. status.receipt)
  end
  local others = vim.tbl_filter(function(other)
    return other.sessionId ~= status.sessionId
  end, sessions[context.client_id] or {})
  sessions[context.client_id] = vim.list_extend({ status }, others)
  vim.api.nvim_exec_autocmds("User", { pattern = "JevChanged", data = status, modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

local function attach(buffer)
  if vim.bo[buffer].buftype ~= "" or not vim.startswith(vim.uri_from_bufnr(buffer), "file:") then
    return
  end
  local root = vim.fs.root(buffer, M.options.root_markers)
  if root then
    vim.lsp.start({
      name = "jev",
      cmd = M.options.cmd,
      root_dir = root,
      init_options = { watch = true },
      handlers = { ["session/changed"] = remember },
    }, { bufnr = buffer })
  end
end

--- @param options? { cmd?: string[], root_markers?: string[], receipts?: boolean }
function M.setup(options)
  M.options = vim.tbl_extend("force", M.options, options or {})
  if vim.fn.executable(M.options.cmd[1]) == 0 then
    vim.notify(("jev: %s was not found. See :checkhealth jev"):format(M.options.cmd[1]), vim.log.levels.WARN)
    return
  end
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
    group = vim.api.nvim_create_augroup("jev", {}),
    callback = function(event)
      attach(event.buf)
    end,
  })
  vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(attach)
end

--- The statuses of the sessions in a buffer's project, the most recently active first.
function M.sessions(buffer)
  local client = vim.lsp.get_clients({ name = "jev", bufnr = buffer or 0 })[1]
  return client and sessions[client.id] or {}
end

--- "jev: stale", or nothing while no agent has anything to prove.
function M.statusline()
  local status = M.sessions()[1]
  return status and status.state ~= "idle" and "jev: " .. status.state or ""
end

--- Opens a floating window with each session's contract and evidence. It follows the sessions until it is closed.
function M.show()
  local source = vim.api.nvim_get_current_buf()
  local buffer = vim.api.nvim_create_buf(false, true)
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    row = 1,
    col = math.floor(vim.o.columns * 0.1),
    width = math.floor(vim.o.columns * 0.8),
    height = 1,
    style = "minimal",
    border = "rounded",
    title = " jev ",
  })
  local function draw()
    report.draw(buffer, M.sessions(source))
    local height = vim.api.nvim_win_text_height(window, {}).all
    vim.api.nvim_win_set_height(window, math.max(1, math.min(height, vim.o.lines - 6)))
  end
  vim.bo[buffer].bufhidden = "wipe"
  vim.wo[window].wrap = true
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer })
  draw()
  vim.api.nvim_create_autocmd("User", {
    pattern = "JevChanged",
    callback = function()
      if not (vim.api.nvim_buf_is_valid(buffer) and vim.api.nvim_win_is_valid(window)) then
        return true -- This removes the autocommand.
      end
      draw()
    end,
  })
end

return M
