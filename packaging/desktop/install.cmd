@echo off
rem Adds PPR Workbench to your Start menu and opens .ppr files with it. `install.cmd --remove` undoes that.
rem The app stays in this folder; run this again if you move it.
setlocal
set "CLASSES=HKCU\Software\Classes"
set "PPR_GUI=%~dp0ppr-gui.exe"
set "PPR_LINK=%APPDATA%\Microsoft\Windows\Start Menu\Programs\PPR Workbench.lnk"
if "%~1"=="--remove" goto remove
reg add "%CLASSES%\.ppr" /ve /d "PPRWorkbench.Project" /f
reg add "%CLASSES%\PPRWorkbench.Project" /ve /d "PPR Workbench project" /f
reg add "%CLASSES%\PPRWorkbench.Project\DefaultIcon" /ve /d "%PPR_GUI%,0" /f
reg add "%CLASSES%\PPRWorkbench.Project\shell\open\command" /ve /d "\"%PPR_GUI%\" \"%%1\"" /f
powershell -NoProfile -Command "$s = (New-Object -ComObject WScript.Shell).CreateShortcut($env:PPR_LINK); $s.TargetPath = $env:PPR_GUI; $s.Save()"
exit /b
:remove
reg delete "%CLASSES%\.ppr" /f
reg delete "%CLASSES%\PPRWorkbench.Project" /f
del "%PPR_LINK%"
