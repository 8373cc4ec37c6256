<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-samovar+yaml">
    <comment>Samovar document</comment>
    <comment xml:lang="zh_CN">Samovar 文档</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.pipeline.yaml"/>
    <glob pattern="*.workflow.yaml"/>
  </mime-type>
  <mime-type type="application/x-kettle+xml">
    <comment>Kettle or Hop file</comment>
    <comment xml:lang="zh_CN">Kettle 或 Hop 文件</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.ktr"/>
    <glob pattern="*.kjb"/>
    <glob pattern="*.hpl"/>
    <glob pattern="*.hwf"/>
  </mime-type>
</mime-info>
