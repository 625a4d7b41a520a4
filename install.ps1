# Installs Heedful for this user, on Windows. It needs no Python and no administrator: uv brings its own Python.
#   powershell -ExecutionPolicy Bypass -File install.ps1 [WHEEL, FOLDER or git+URL]
param([string]$Source = $PSScriptRoot)
$ErrorActionPreference = "Stop"
[Console]::OutputEncoding = [Text.Encoding]::UTF8 # uv prints paths in UTF-8
$uv = if (Get-Command uv -ErrorAction SilentlyContinue) { "uv" } else { "$env:USERPROFILE\.local\bin\uv.exe" }
if (-not (Get-Command $uv -ErrorAction SilentlyContinue)) {
    $env:UV_INSTALL_DIR = Split-Path $uv
    Write-Output "Installing uv, from astral.sh..."
    Invoke-RestMethod https://astral.sh/uv/install.ps1 | Invoke-Expression
}
if (Test-Path -LiteralPath $Source) { $Source = Convert-Path -LiteralPath $Source }
# ONNX Runtime has no wheel for the newest Python, and the Microsoft Store's writes to a registry that no browser reads.
$python = if ($env:UV_PYTHON) { @() } else { @("--managed-python", "--python", "3.13") }
# From their folder, since uv splits these two paths at spaces.
Push-Location -LiteralPath (Join-Path $PSScriptRoot "requirements")
& $uv tool install --force --reinstall-package heedful @python --constraints host.txt --overrides left-out.txt $Source
Pop-Location
if ($LASTEXITCODE) { exit $LASTEXITCODE }
& $uv tool update-shell
$heedful = Join-Path (& $uv tool dir --bin) "heedful.exe"
& $heedful install
& $heedful doctor
exit $LASTEXITCODE
