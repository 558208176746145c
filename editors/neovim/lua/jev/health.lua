local M = {}

function M.check()
  vim.health.start("jev")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local cmd = require("jev").options.cmd
  if vim.fn.executable(cmd[1]) == 0 then
    return vim.health.error(cmd[1] .. " was not found", {
      "Install it: run `pipx install .` in jev-server's source folder.",
      'Or name it: require("jev").setup({ cmd = { "/path/to/jev-server" } })',
    })
  end
  local version = vim.system(vim.list_extend(vim.deepcopy(cmd), { "--version" }), { text = true }):wait(10000)
  if version.code ~= 0 then
    return vim.health.error(cmd[1] .. " does not run: " .. (version.stderr or ""))
  end
  vim.health.ok(vim.trim(version.stdout))

  local clients = vim.lsp.get_clients({ name = "jev" })
  for _, client in ipairs(clients) do
    vim.health.ok("Watching " .. client.root_dir)
  end
  if #clients == 0 then
    vim.health.warn("No server is running", 'Call require("jev").setup(), and open a file in a git repository.')
  end
  vim.health.info("`jev-server doctor` shows which agents are wired to the supervisor.")
end

return M
