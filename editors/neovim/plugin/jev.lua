vim.api.nvim_create_user_command("JevStatus", function()
  require("jev").show()
end, { desc = "Show the agent's contract and its evidence" })
