package io.github.dockerdigest.pin.scan;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The file formats in which the {@code pin} command finds images, recognised by file name. */
public enum FileKind {
  YAML(".*\\.(?i:e?ya?ml)"),
  PUPPET(".*\\.(?i:pp)"),
  QUADLET(".*\\.(?i:container|image|volume)(?:\\.d/[^/]*\\.conf)?"),
  DOCKERFILE(
      ".*[/.](?i:dockerfile|containerfile)|.*/(?:Docker|Container)file[._-][^/]*+(?<!\\.md|\\.rst|\\.dockerignore)"),
  ENV(".*\\.(?i:env)|.*/\\.env\\.[^/]*");

  private static final Pattern TEMPLATE_SUFFIX =
      Pattern.compile("\\.(?:j2|erb|epp|tpl|tmpl|gotmpl)$");

  private final Pattern names;

  FileKind(String names) {
    this.names = Pattern.compile(names);
  }

  public static Optional<FileKind> of(String path) {
    String name = "/" + TEMPLATE_SUFFIX.matcher(path).replaceFirst("");
    return Stream.of(values()).filter(kind -> kind.names.matcher(name).matches()).findFirst();
  }

  public List<Occurrence> scan(SourceFile source) {
    return scan(source, List.of());
  }

  /** {@code composeFiles} are those that take their variables from this file. */
  public List<Occurrence> scan(SourceFile source, List<SourceFile> composeFiles) {
    String text = source.text();
    // A quick test that avoids parsing most files. "mage" matches both "image" and "Image".
    boolean mayNameImages =
        this == DOCKERFILE
            || this == ENV
            || TrackComment.mayBeIn(text)
            || text.contains("mage")
            || text.contains("MAGE")
            || text.contains("@sha")
            || Findings.hasDigest(text);
    if (!mayNameImages || source.isAllExempt()) {
      return List.of();
    }
    Findings findings = new Findings(source);
    switch (this) {
      case YAML -> YamlFinder.find(source, findings);
      case PUPPET -> PuppetFinder.find(source, findings);
      case QUADLET -> QuadletFinder.find(source, findings);
      case ENV -> EnvFinder.find(source, composeFiles, findings);
      case DOCKERFILE -> DockerfileFinder.find(source, findings);
    }
    return findings.occurrences();
  }
}
