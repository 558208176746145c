-- The text of the status window.
local M = {}

local namespace = vim.api.nvim_create_namespace("jev.report")

local HIGHLIGHTS = {
  proven = "DiagnosticOk",
  tested = "DiagnosticOk",
  ran = "DiagnosticOk",
  satisfied = "DiagnosticOk",
  passed = "DiagnosticOk",
  failing = "DiagnosticError",
  failed = "DiagnosticError",
  stale = "DiagnosticWarn",
  paused = "DiagnosticWarn",
  weakened = "DiagnosticWarn",
}

-- A heading, the field of the status, and what an item shows: one word for its state, then its text.
local SECTIONS = {
  { "Requirements", "requirements", function(item)
    return item.status, item.text
  end },
  { "Required evidence", "obligations", function(item)
    return item.status, item.message
  end },
  { "Runs", "runs", function(run)
    local failing = run.failing and " (" .. table.concat(run.failing, ", ") .. ")" or ""
    return run.outcome == "passed" and not run.fresh and "stale" or run.outcome, run.command .. failing
  end },
  { "Changed files", "files", function(file)
    return file.strength or "unproven", vim.fn.fnamemodify(file.path, ":~:.")
  end },
  { "Tests", "weakened", function(test)
    return "weakened", test.message
  end },
  { "Constraints", "constraints", function(quote)
    return "you said", quote
  end },
}

local function rows_of(statuses)
  local rows = {}
  local function add(indent, word, text, highlight)
    -- A buffer line cannot hold a line break.
    local line = (("%s%-13s%s"):format(indent, word, text):gsub("%c+", " "))
    rows[#rows + 1] = { line = (line:gsub(" +$", "")), width = #indent + #word, highlight = highlight or HIGHLIGHTS[word] }
  end
  for index, status in ipairs(statuses) do
    if index > 1 then
      add("", "", "")
    end
    add("", status.state, "session " .. status.sessionId)
    if status.receipt then
      add("  ", "receipt", status.receipt, "Title")
    end
    if status.notice then
      add("  ", "notice", status.notice, "DiagnosticWarn")
    end
    for _, section in ipairs(SECTIONS) do
      local heading, field, describe = unpack(section)
      local items = status[field] or {}
      if #items > 0 then
        add("  ", heading, "", "Title")
      end
      for _, item in ipairs(items) do
        add("    ", describe(item))
      end
    end
  end
  return #rows > 0 and rows or { { line = "No supervised agent has worked in this project lately.", width = 0 } }
end

function M.draw(buffer, statuses)
  local rows = rows_of(statuses)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.tbl_map(function(row)
    return row.line
  end, rows))
  vim.bo[buffer].modifiable = false
  for index, row in ipairs(rows) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, index - 1, 0, { end_col = row.width, hl_group = row.highlight })
  end
end

return M
