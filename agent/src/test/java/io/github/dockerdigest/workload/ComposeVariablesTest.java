package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.lab.Lab;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComposeVariablesTest {
  private static final String CONTAINER =
      """
      {'Id':'1','Name':'/shop-web-1','Image':'sha256:%s',
       'Config':{'Image':'docker.io/library/app:1.2','User':'7:8','Cmd':['serve','--port=80'],
                 'Env':['MODE=a','URL=db://me:p:w@host','USER=me','PRICE=$5','EMPTY='],'Labels':{'zone':'eu-1'}},
       'HostConfig':{'PortBindings':{'80/tcp':[{'HostIp':'','HostPort':'8080'}],'53/udp':[{'HostIp':'127.0.0.1','HostPort':'5353'}]}},
       'Mounts':[{'Type':'bind','Source':'/home/me/data','Destination':'/data'}]}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {'environment':{'MODE':'${M:?needed}'}}                   | {M=a}
          {'environment':['MODE=${M:-${N}}','EMPTY=$E']}            | {E=, M=a}
          {'environment':['MODE','ABSENT']}                         | {MODE=a}
          {'environment':{'MODE':null}}                             | {MODE=a}
          {'environment':{'PRICE':'$$${P}'}}                        | {P=5}
          {'environment':{'MODE':'${M:+a}'}}                        | {}
          {'environment':{'MODE':'edited-${M}'}}                    | {}
          {'environment':{'URL':'db://${U}:${P}@host'}}             | {}
          {'environment':{'URL':'db://${U}:${P}@host','USER':'$U'}} | {P=p:w, U=me}
          {'image':'app:${TAG}','user':'${UID}:${GID}'}             | {GID=8, TAG=1.2, UID=7}
          {'labels':{'zone':'${R}-1'},'container_name':'$N-web-1'}  | {N=shop, R=eu}
          {'command':['serve','--port=${P}']}                       | {P=80}
          {'command':'serve ${FLAGS}'}                              | {FLAGS=--port=80}
          {'ports':['${P}:80','${IP}:5353:53/udp']}                 | {IP=127.0.0.1, P=8080}
          {'ports':[{'published':'${P}','target':80}]}              | {P=8080}
          {'volumes':['${HOME}/data:/data:ro']}                     | {HOME=/home/me}
          {'secrets':['key']}                                       | {KEY=from /run/secrets/key}
          {'sysctls':{'net.core.somaxconn':'${N}'}}                 | {}
          """)
  void findsTheValuesThatTheContainerShowsUnambiguously(String service, String values) {
    JsonNode project =
        Lab.json(
            "{'services':{'web':%s},'secrets':{'key':{'environment':'KEY'}}}",
            service.replace('\'', '"'));

    assertThat(
            ComposeVariables.recover(
                new ComposeDefinition(project, "web"),
                new Inspection(Lab.json(CONTAINER, "a".repeat(64))),
                path -> Optional.of("from " + path)))
        .hasToString(values);
  }
}
