-- Edits the open file as a person would, through Neovim's own client, and writes what Neovim saw to seen.json.
local seen = {}

local function wait_for_diagnostics(count)
  assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == count end, 10), "no such diagnostics came")
end

local function ask_after(prefix, method, extra)
  local _, last = vim.api.nvim_get_current_line():find(prefix, 1, true)
  vim.api.nvim_win_set_cursor(0, { vim.fn.line("."), last })
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), extra or {})
  local _, response = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000)))
  return response.result
end

local function apply(edits)
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), "utf-16")
end

local function session()
  wait_for_diagnostics(1)
  local found = vim.diagnostic.get(0)[1]
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, 0 })
  seen.underlined = vim.api.nvim_get_current_line():sub(found.col + 1, found.end_col)
  seen.message = found.message

  for _, item in ipairs(ask_after("aws.p5.48xlarg", "completion").items) do
    if item.label == "aws.p5.48xlarge" then apply({ item.textEdit }) end
  end
  seen.completed = vim.api.nvim_get_current_line()
  wait_for_diagnostics(0)

  local hover = ask_after("machine = ", "hover")
  seen.hover = table.concat(vim.lsp.util.convert_input_to_markdown_lines(hover.contents), "\n")
  apply({ { range = hover.range, newText = "aws.c5.18xlarge" } })

  apply(ask_after("pool", "formatting", { options = { tabSize = 8, insertSpaces = true } }))
  vim.cmd("write")
end

local ok, failure = pcall(session)
seen.failure = not ok and failure or nil
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
vim.cmd("qall!")
