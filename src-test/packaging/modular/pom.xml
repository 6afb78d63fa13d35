<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>packaging</artifactId>
    <version>7</version>
  </parent>
  <artifactId>modular</artifactId>
</project>
