-- Copy this into ~/.config/nvim/plugin/. In a clone, the command is { "python3", "/path/to/start.py", "lsp" }.
local command = vim.g.bannerman_command or { "bannerman", "lsp" }
local client

-- Neovim's zip plugin opens *.war itself, as Java's archives have that ending too, and then BufRead never comes.
vim.api.nvim_create_autocmd("BufWinEnter", {
  pattern = "*.war",
  callback = function(event)
    vim.bo[event.buf].filetype = "bannerman"
    vim.bo[event.buf].commentstring = "# %s"
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
    client = client or (vim.lsp.start or vim.lsp.start_client)({ name = "bannerman", cmd = command })
    vim.lsp.buf_attach_client(event.buf, client)
  end,
})
