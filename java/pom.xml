<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mrglvq</groupId>
  <artifactId>original-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Fetches the Java library that the Python package is checked against.</description>

  <dependencies>
    <dependency>
      <groupId>de.cit-ec.ml</groupId>
      <artifactId>mrglvq</artifactId>
      <version>0.1.0</version>
    </dependency>
    <dependency>
      <groupId>de.cit-ec.ml</groupId>
      <artifactId>rng</artifactId>
      <version>1.0.0</version>
    </dependency>
  </dependencies>
</project>
