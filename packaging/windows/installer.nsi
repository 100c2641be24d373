; The installer for one user. scripts/package defines VERSION, FILES and OUTPUT.
Target amd64-unicode
Name "Stillgrain ${VERSION}"
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
; The dictionary spans the copies of the weights and kernels.
SetCompressor /SOLID lzma
SetCompressorDictSize 64

!include LogicLib.nsh
!include MUI2.nsh
!include WordFunc.nsh
!include x64.nsh

!define PROGRAMS "Software\Microsoft\Windows\CurrentVersion\Uninstall"
; Not $LOCALAPPDATA\Stillgrain, which is where the presets are. And not a folder that /D names, or
; that the uninstaller was copied to: the "bin" there may be the user's own, and would be deleted.
!define COMMAND "$LOCALAPPDATA\Programs\Stillgrain"
!define OPERATION "$LOCALAPPDATA\gegl-0.4\plug-ins\stillgrain"

!define MUI_WELCOMEPAGE_TEXT "This installs the denoiser Stillgrain for your account, in every GIMP 3 \
    that you have. It needs no administrator.$\n$\nStillgrain is free software under the GNU General \
    Public License, version 3 or later, and comes with no warranty."
!define MUI_FINISHPAGE_TEXT "Start GIMP. The filter is Filters > Enhance > Stillgrain Denoise.$\n$\n\
    In a new terminal, the command $\"stillgrain$\" denoises whole folders."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var gimp_folder
Var found

!macro Fail status text
    MessageBox MB_ICONSTOP "${text}" /SD IDOK
    SetErrorLevel ${status}
    Quit
!macroend

; Windows cannot delete what a running GIMP has loaded.
!macro AwaitGimp
    ${Do}
        System::Call 'kernel32::OpenMutexW(i 0x100000, i 0, w "GIMP-3") p .r0'
        ${IfThen} $0 P= 0 ${|} ${Break} ${|}
        System::Call 'kernel32::CloseHandle(p r0)'
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONINFORMATION "GIMP is running. Save your work, close GIMP, and press Retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel 4
            Quit
        ${EndIf}
    ${Loop}
!macroend

; Calls the function with $gimp_folder set to each of this user's folders for a GIMP 3.
!macro ForEachProfile function
    FindFirst $R0 $R1 "$APPDATA\GIMP\3.*"
    ${DoWhile} $R1 != ""
        StrCpy $gimp_folder "$APPDATA\GIMP\$R1"
        StrCpy $R1 $R1 "" 2
        ; Not a copy such as "3.0 old".
        IntOp $R2 $R1 + 0
        ${If} $R1 == $R2
            Call ${function}
        ${EndIf}
        FindNext $R0 $R1
    ${Loop}
    FindClose $R0
    ReadEnvStr $gimp_folder GIMP3_DIRECTORY
    ${If} $gimp_folder != ""
        System::Call 'shlwapi::PathIsRelativeW(w "$gimp_folder") i .r0'
        ${IfThen} $0 <> 0 ${|} StrCpy $gimp_folder "$PROFILE\$gimp_folder" ${|}
        ${IfThen} ${FileExists} "$gimp_folder\*.*" ${|} Call ${function} ${|}
    ${EndIf}
!macroend

!macro Remove folder
    ; Windows does not delete the current folder, which is the last one that was written to.
    SetOutPath "$TEMP"
    RMDir /r "${folder}"
    ${If} ${FileExists} "${folder}\*.*"
        !insertmacro Fail 4 "${folder} is in use. Close GIMP and the command stillgrain, and try again."
    ${EndIf}
!macroend

; Sets $0 to the user's PATH without our entry. Jumps to `too_long` where NSIS would cut it short.
!macro ReadPath too_long
    System::Call 'advapi32::RegGetValueW(p 0x80000001, w "Environment", w "Path", i 0x1000ffff, p 0, p 0, *i 0 r1)'
    StrLen $2 ";;;$INSTDIR\bin"
    IntOp $1 $1 / 2
    IntOp $1 $1 + $2
    IntCmp $1 ${NSIS_MAX_STRLEN} ${too_long} 0 ${too_long}
    ReadRegStr $0 HKCU Environment Path
    ${WordReplace} ";$0;" ";$INSTDIR\bin;" ";" "+" $0
    StrCpy $0 $0 -1 1
!macroend

!macro WritePath text
    WriteRegExpandStr HKCU Environment Path "${text}"
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

; GIMP must make its profile itself: it takes over an earlier version's settings only while it has none.
!macro PrepareGimp owner
    ReadRegStr $0 ${owner} "${PROGRAMS}\GIMP-3_is1" InstallLocation
    ReadRegStr $1 ${owner} "${PROGRAMS}\GIMP-3_is1" DisplayVersion
    ${WordFind} $1 "." "+2{" $1
    ${If} $0 != ""
    ${AndIfNot} ${FileExists} "$APPDATA\GIMP\$1\*.*"
        DetailPrint "Starting GIMP $1 once, so that it makes its profile."
        nsExec::Exec '"$0\bin\gimp-console-$1.exe" --no-interface --no-data --no-fonts --quit'
        Pop $0
    ${EndIf}
!macroend

Function .onInit
    ${IfNot} ${IsNativeAMD64}
        !insertmacro Fail 3 "This Stillgrain is for Intel's and AMD's processors, and does not run in GIMP for Arm."
    ${EndIf}
    SetRegView 64
    StrCpy $INSTDIR "${COMMAND}"
FunctionEnd

Function un.onInit
    SetRegView 64
    StrCpy $INSTDIR "${COMMAND}"
FunctionEnd

Function InstallPlugIn
    StrCpy $found yes
    !insertmacro Remove "$gimp_folder\plug-ins\stillgrain"
    SetOutPath "$gimp_folder\plug-ins\stillgrain"
    File /r /x bin "${FILES}/*"
FunctionEnd

Section
    !insertmacro AwaitGimp
    !insertmacro PrepareGimp HKCU
    !insertmacro PrepareGimp HKLM
    !insertmacro ForEachProfile InstallPlugIn
    ${If} $found == ""
        !insertmacro Fail 3 "No GIMP 3 was found. Install GIMP 3, start it once, and run this installer again."
    ${EndIf}

    !insertmacro Remove "${OPERATION}"
    SetOutPath "${OPERATION}"
    File /r "${FILES}/locale"
    File /r "${FILES}/stillgrain-denoise.dll"

    !insertmacro Remove "$INSTDIR\bin"
    !insertmacro Remove "$INSTDIR\locale"
    SetOutPath "$INSTDIR"
    File /r "${FILES}/bin"
    File /r "${FILES}/locale"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${PROGRAMS}\Stillgrain" DisplayName "Stillgrain"
    WriteRegStr HKCU "${PROGRAMS}\Stillgrain" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${PROGRAMS}\Stillgrain" Publisher "The Stillgrain project"
    WriteRegStr HKCU "${PROGRAMS}\Stillgrain" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${PROGRAMS}\Stillgrain" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${PROGRAMS}\Stillgrain" NoModify 1
    WriteRegDWORD HKCU "${PROGRAMS}\Stillgrain" NoRepair 1

    !insertmacro ReadPath too_long
    ${IfThen} $0 != "" ${|} StrCpy $0 "$0;" ${|}
    !insertmacro WritePath "$0$INSTDIR\bin"
    Return
too_long:
    MessageBox MB_ICONINFORMATION "Your PATH is too long for this installer, and was left as it is. \
        To use the command stillgrain, add $INSTDIR\bin to it." /SD IDOK
SectionEnd

Function un.RemovePlugIn
    !insertmacro Remove "$gimp_folder\plug-ins\stillgrain"
FunctionEnd

; Presets, noise profiles and GIMP's remembered settings lie elsewhere, and stay.
Section Uninstall
    !insertmacro AwaitGimp
    !insertmacro ForEachProfile un.RemovePlugIn
    !insertmacro Remove "${OPERATION}"
    !insertmacro Remove "$INSTDIR\bin"
    !insertmacro Remove "$INSTDIR\locale"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${PROGRAMS}\Stillgrain"

    !insertmacro ReadPath too_long
    !insertmacro WritePath "$0"
too_long:
SectionEnd
