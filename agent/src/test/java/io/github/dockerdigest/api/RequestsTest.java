package io.github.dockerdigest.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.lab.Lab;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          []                                                       | op is missing
          {'op':'hello'}                                           | protocol is missing
          {'op':'hello','protocol':null}                           | protocol is missing
          {'op':'hello','protocol':9}                              | not 9
          {'op':'hello','protocol':1,'later':1}                    | does not support the field "later"
          {'op':'resolve','images':['a:1','UPPER']}                | images:
          {'op':'resolve','images':[['a:1']]}                      | images: must be a single value
          {'op':'stage','images':[]}                               | certname is missing
          {'op':'stage','certname':'n','images':['planted']}       | images has the wrong type
          {'op':'stage','certname':'n','images':[{'image':'a'}]}   | canaries is missing
          {'op':'stage','certname':'n','images':[{'image':'a','canaries':'q','quorum':0}]} | quorum: "0" is not a number
          """)
  void anInvalidRequestGetsAnErrorThatNamesTheField(String request, String error)
      throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    byte[] line = Lab.json(request).toString().getBytes(UTF_8);

    new ResolveHandler(FleetCache.forOneRun(RequestsTest::noRegistry))
        .serve(new ByteArrayInputStream(line), reply);

    JsonNode message = Json.parse(reply.toByteArray()).at("/error/message");
    assertThat(message.asText()).contains(error).doesNotContain("planted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          []                                                  | expected a JSON object
          {}                                                  | image is missing
          {'image':'a','later':1}                             | does not support the field "later"
          {'image':'a','later':null}                          | does not support the field "later"
          {'image':'a','min_age':'soon'}                      | min_age: "soon" is not a duration
          {'image':'a','window':['Mon']}                      | window: must be a single value
          {'image':'a','noop':1}                              | noop: "1" is neither true nor false
          {'image':'a','on_error':'stop'}                     | on_error: "stop" is neither fail nor warn
          {'image':'a','password':'planted'}                  | username and password go together
          {'image':'a','username':'u','password':['planted']} | password: must be a single value
          """)
  void anInvalidResourceGetsAnErrorThatNamesTheField(String resource, String error) {
    assertThatThrownBy(() -> Resources.read(Lab.json(resource)))
        .isInstanceOf(AgentException.class)
        .hasMessageContaining(error)
        .hasMessageNotContaining("planted");
  }

  @Test
  void aSingleValueCountsAsAListAndNullAsUnset() {
    assertThat(
            Resources.read(Lab.json("{'image':'a','containers':'web','splay':null,'noop':'true'}")))
        .isEqualTo(Resources.read(Lab.json("{'image':'a','containers':['web'],'noop':true}")))
        .isNotEqualTo(Resources.read(Lab.json("{'image':'a','noop':true}")));
  }

  private static <T> T noRegistry() {
    throw new AssertionError("an invalid request must start no work");
  }
}
