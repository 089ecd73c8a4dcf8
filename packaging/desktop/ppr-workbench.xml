<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ppr-project">
    <comment>PPR Workbench project</comment>
    <icon name="ppr-workbench"/>
    <glob pattern="*.ppr"/>
  </mime-type>
</mime-info>
