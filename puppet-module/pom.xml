<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.dockerdigest</groupId>
    <artifactId>docker-digest-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>docker-digest-puppet-module</artifactId>
  <packaging>pom</packaging>

  <name>docker-digest Puppet module</name>
  <description>Tests the Puppet module, whose sources are at the root of the repository, and packs it for the Forge.</description>

  <properties>
    <checkout>${project.basedir}/..</checkout>
    <forge.name>dockerdigest-docker_image_digest-${project.version}</forge.name>
    <skipTests>false</skipTests>
    <skipSpecs>${skipTests}</skipSpecs>
    <skipITs>${skipTests}</skipITs>
  </properties>

  <dependencies>
    <!-- The Ruby of Puppet Server, which loads the module's types and functions. -->
    <dependency>
      <groupId>org.jruby</groupId>
      <artifactId>jruby-complete</artifactId>
      <version>9.4.14.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <id>forge-tarball</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>${forge.name}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <descriptors>
                <descriptor>forge.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>specs-on-jruby</id>
            <phase>test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${skipSpecs}</skip>
              <executable>${checkout}/scripts/lab/specs</executable>
              <classpathScope>test</classpathScope>
              <arguments>
                <argument>--jruby</argument>
                <classpath/>
                <argument>8</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>acceptance</id>
            <phase>integration-test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${skipITs}</skip>
              <executable>${checkout}/scripts/lab/acceptance</executable>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
