package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The desired state of one image.
 *
 * @param localTags other local names that must have the same content
 * @param selection the workloads (containers and swarm services) that must run that content
 * @param puppet null unless Puppet manages the image
 * @param policy the per-image settings; empty until those from all sources are merged
 */
public record ImageSpec(
    Reference image,
    Caller caller,
    Origin origin,
    List<Reference> localTags,
    Selection selection,
    @Nullable PuppetSpec puppet,
    UpdatePolicy policy) {

  /** Why the image is part of a run. */
  public enum Origin {
    /** A container or a service on the host uses it. */
    DISCOVERED,
    /** The settings or an earlier Puppet run list it. */
    CONFIGURED,
    /** The command line names it, or one of its workloads. */
    ARGUMENT,
    /** Puppet is applying its resource. */
    RESOURCE,
    /** The {@code rollback} command names it, so the desired content is the previous one. */
    ROLLBACK,
    /** A workload failed during the probation after its update, which may need a rollback. */
    PROBATION,
    /** Another image of its group is being rolled back. */
    GROUP_ROLLBACK
  }

  public ImageSpec {
    if (image.digest() != null && puppet != null && puppet.ensure().digest() != null) {
      throw new AgentException(
          ErrorCode.INVALID_VALUE,
          image.familiar() + " has a digest, and so has ensure; leave one of them out");
    }
    for (Reference tag : localTags) {
      if (tag.digest() != null) {
        throw new AgentException(
            ErrorCode.INVALID_REFERENCE,
            tag.familiar() + " cannot be a local tag: it has a digest; write name:tag alone");
      }
    }
    localTags = localTags.stream().filter(tag -> !tag.equals(image)).distinct().toList();
  }

  public static ImageSpec of(
      Reference image,
      Caller caller,
      Origin origin,
      List<Reference> localTags,
      Selection selection) {
    return new ImageSpec(image, caller, origin, localTags, selection, null, UpdatePolicy.EMPTY);
  }

  public static ImageSpec of(Reference image, Caller caller, Origin origin, Selection selection) {
    return of(image, caller, origin, List.of(), selection);
  }

  public static ImageSpec ofResource(Reference image, PuppetSpec resource) {
    return new ImageSpec(
        image,
        Caller.PUPPET,
        Origin.RESOURCE,
        resource.localTags(),
        resource.selection(),
        resource,
        UpdatePolicy.EMPTY);
  }

  /**
   * Applies the attributes that the last Puppet run stored, unless the spec has attributes already.
   */
  public ImageSpec withStored(@Nullable PuppetSpec stored) {
    if (stored == null || puppet != null) {
      return this;
    }
    return new ImageSpec(
        image,
        caller,
        origin,
        Stream.concat(localTags.stream(), stored.localTags().stream()).toList(),
        caller == Caller.RESIDENT ? stored.selection() : selection.limitedTo(stored.allowed()),
        stored,
        policy);
  }

  public ImageSpec with(Selection workloads, UpdatePolicy merged) {
    return new ImageSpec(image, caller, origin, localTags, workloads, puppet, merged);
  }

  /** The same request, for a newer tag of the image. */
  public ImageSpec forNewerTag(Reference tag) {
    return new ImageSpec(
        tag,
        caller,
        origin,
        List.of(),
        selection,
        puppet == null ? null : puppet.forNewerTag(),
        policy);
  }

  public Repository repository() {
    return image.repository();
  }

  /** The image's own name, and then its local tags. */
  public List<Reference> names() {
    return Stream.concat(Stream.of(image), localTags.stream()).toList();
  }

  public Ensure ensure() {
    return puppet == null ? Ensure.LATEST : puppet.ensure();
  }

  /** The digest that the image is pinned to, by its reference or by {@code ensure}, or null. */
  public @Nullable Digest pin() {
    return image.digest() == null ? ensure().digest() : image.digest();
  }

  public boolean isRollback() {
    return origin == Origin.ROLLBACK
        || origin == Origin.PROBATION
        || origin == Origin.GROUP_ROLLBACK;
  }

  public boolean isResource() {
    return origin == Origin.RESOURCE;
  }

  /** Whether the image was found in use, and the user has not named it anywhere. */
  public boolean isDiscovered() {
    return origin == Origin.DISCOVERED || (isResource() && puppet != null && puppet.discovered());
  }

  public PuppetSpec.Related related() {
    return puppet == null ? PuppetSpec.Related.NONE : puppet.related();
  }
}
