<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.verbatim</groupId>
    <artifactId>verbatim-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>verbatim-examples</artifactId>
  <name>Verbatim examples</name>
  <description>Whole programs to copy from, each with its simulation test.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <module.jvm.flags>"-javaagent:${dev.verbatim:verbatim-sim-agent:jar}"</module.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-fastpath-rdma</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-verbs-sim</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.verbatim</groupId>
      <artifactId>verbatim-sim-agent</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
