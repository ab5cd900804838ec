package io.github.dockerdigest.puppet;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.VersionRange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One {@code docker_image_digest} resource.
 *
 * @param failOnError whether a registry's error fails the resource even if the image is present
 * @param noop whether Puppet only reports what it would do
 */
public record Resource(
    Reference image,
    PuppetSpec attributes,
    Optional<Credentials> login,
    boolean failOnError,
    boolean noop) {

  public static Map<Reference, Credentials> logins(List<Resource> resources) {
    Map<Reference, Credentials> logins = new HashMap<>();
    resources.forEach(
        resource -> resource.login.ifPresent(login -> logins.put(resource.image, login)));
    return logins;
  }

  ImageSpec spec() {
    return ImageSpec.ofResource(image, attributes);
  }

  boolean tracksVersions() {
    return VersionRange.of(attributes.policy()).isPresent();
  }

  /**
   * Whether the stored record is for this resource's image, or for a newer tag that {@code track}
   * has moved it to.
   */
  boolean covers(ImageRecord record) {
    return image.equals(record.image()) || (tracksVersions() && image.equals(record.declared()));
  }

  boolean isAbsent() {
    return attributes.ensure().is(Ensure.State.ABSENT);
  }
}
