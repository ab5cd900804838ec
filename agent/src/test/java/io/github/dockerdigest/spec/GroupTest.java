package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GroupTest {
  @Test
  void imagesKeepTheirOrderAndPuppetsSpellingOfKeysIsAccepted() {
    assertThat(Group.parseAll("{shop: {images: [web:1, api], same_label: revision}}"))
        .containsExactly(
            new Group(
                "shop",
                List.of(Reference.parse("web:1"), Reference.parse("api:latest")),
                "revision"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {a: {images: [api]}, b: {images: [library/api:latest]}} | api:latest is in the groups a and b
          {a: {images: [api, api:latest]}}                        | group a lists api:latest twice
          {a: {images: api}}                                      | group a needs a list of images
          {a: {image: [api]}}                                     | group a has no key "image"
          {a: [api, web]}                                         | group a must be a map
          {a: {images: [API]}}                                    | did you mean "api"?
          [api]                                                   | groups must be a map
          """)
  void anInvalidGroupIsNamed(String text, String cause) {
    assertThatThrownBy(() -> Group.parseAll(text)).hasMessageContaining(cause);
  }
}
