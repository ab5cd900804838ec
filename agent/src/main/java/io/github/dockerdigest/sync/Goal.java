package io.github.dockerdigest.sync;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.workload.Selection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is wanted of one image.
 *
 * @param localTags other names that must have the same content
 * @param login replaces Docker's own credentials
 * @param puppet null unless Puppet names the image
 */
record Goal(
    Reference image,
    Origin origin,
    Ensure ensure,
    List<Reference> localTags,
    Selection selection,
    Policy policy,
    Optional<Credentials> login,
    @Nullable Declared puppet) {

  /** How the image came up. */
  enum Origin {
    /** Something on the host runs it. */
    SWEEP,
    /** The command line, the settings or an earlier Puppet run names it. */
    NAMED,
    /** A Puppet resource is being applied. */
    PUPPET
  }

  Goal {
    if (image.digest() != null && ensure.digest() != null) {
      throw new AgentException(
          ErrorKind.CONFIG,
          image.familiar() + " has a digest, and so has ensure; leave one of them out");
    }
    for (Reference tag : localTags) {
      if (tag.digest() != null) {
        throw new AgentException(
            ErrorKind.INVALID_REFERENCE,
            tag.familiar() + " cannot be a local tag: it has a digest; write name:tag alone");
      }
    }
    localTags = localTags.stream().filter(tag -> !tag.equals(image)).distinct().toList();
  }

  /** For every door but Puppet's. What Puppet last said of the image binds it. */
  static Goal of(
      Host host, Reference image, Origin origin, List<Reference> localTags, Selection selection) {
    // An unreadable journal entry blocks its image, like an unreadable record.
    host.state().journal().of(image);
    Declared puppet = host.state().images().get(image).puppet();
    Policy policy = host.options().policy();
    if (puppet == null) {
      return new Goal(
          image, origin, Ensure.LATEST, localTags, selection, policy, Optional.empty(), null);
    }
    return new Goal(
        image,
        origin,
        puppet.ensure(),
        Stream.concat(localTags.stream(), puppet.localTags().stream()).toList(),
        selection.limitedTo(allowedBy(puppet)),
        policy.boundBy(puppet),
        Optional.empty(),
        puppet);
  }

  static Goal of(Host host, Reference image) {
    return of(host, image, Origin.NAMED, List.of(), Selection.NONE);
  }

  /** A resource that leaves a list out may restart through a subscriber, so it forbids nothing. */
  private static Selection allowedBy(Declared puppet) {
    List<String> all = List.of(Selection.ALL);
    return new Selection(
        puppet.limitsContainers() ? puppet.containers() : all,
        puppet.limitsServices() ? puppet.services() : all);
  }

  Repository repository() {
    return image.repository();
  }

  /** The digest that is wanted whatever the tag does, if any. */
  @Nullable Digest pin() {
    return image.digest() == null ? ensure.digest() : image.digest();
  }

  List<Reference> names() {
    return Stream.concat(Stream.of(image), localTags.stream()).toList();
  }

  /** Whether the image was found in use, and no person has named it. */
  boolean isDiscovered() {
    return origin == Origin.SWEEP
        || (origin == Origin.PUPPET && puppet != null && puppet.discovered());
  }

  Declared.Related related() {
    return puppet == null || puppet.related() == null ? Declared.Related.NOTHING : puppet.related();
  }

  Goal selecting(Selection workloads) {
    return new Goal(image, origin, ensure, localTags, workloads, policy, login, puppet);
  }
}
