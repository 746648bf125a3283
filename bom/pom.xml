<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.verbatim</groupId>
    <artifactId>verbatim-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>verbatim-bom</artifactId>
  <packaging>pom</packaging>
  <name>Verbatim bom</name>
  <description>One version for all of Verbatim's libraries.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-verbs-spi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-verbs-sim</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-sim-agent</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-sim-linux</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-verbs-native</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-vbuf</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-fastpath-rdma</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-onesided</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-netty-transport</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.verbatim</groupId>
        <artifactId>verbatim-model-tests</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Publishes this without its parent, whose versions of other libraries are not for users to inherit. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <flattenedPomFilename>verbatim-bom.pom</flattenedPomFilename>
          <pomElements>
            <name/>
            <description/>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
