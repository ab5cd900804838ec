package io.github.dockerdigest.lab;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/** In place of {@code @Test} in a {@link LabTest}: runs once on each image store. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(EachStore.class)
public @interface OnBothStores {
  /** Set this if the store does not matter. Only {@code scripts/test --all} then runs both. */
  ImageStore[] byDefault() default {ImageStore.CLASSIC, ImageStore.CONTAINERD};
}
