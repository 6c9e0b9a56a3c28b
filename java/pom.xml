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

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.7.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireJavaVersion>
                  <version>[25,)</version>
                </requireJavaVersion>
                <requireMavenVersion>
                  <version>[3.10,)</version>
                </requireMavenVersion>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
