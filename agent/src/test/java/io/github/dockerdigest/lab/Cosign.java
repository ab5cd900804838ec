package io.github.dockerdigest.lab;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A key pair, and the real cosign to sign with it. Nothing is sent to Sigstore. */
public final class Cosign {
  /** Where cosign puts a signature. */
  public enum Format {
    /** The tag {@code sha256-HEX.sig}, the default of cosign 2. */
    SIG_TAG,
    /** A referrer with a Sigstore bundle, the default of cosign 3. */
    BUNDLE
  }

  private final Path directory = Lab.directory("cosign");
  private final String name;

  private Cosign(String name) {
    this.name = name;
  }

  /** A new ECDSA key. The agent calls it {@code NAME.pub}. */
  public static Cosign newKey(String name) {
    Cosign cosign = new Cosign(name);
    cosign.run(List.of("generate-key-pair", "--output-key-prefix", cosign.file("")));
    return cosign;
  }

  /** A key from {@code openssl genpkey} with these options. */
  public static Cosign importedKey(String name, String... options) {
    Cosign cosign = new Cosign(name);
    Child.run(
            Stream.concat(
                    Stream.of("openssl", "genpkey", "-out", cosign.file(".pem")),
                    Stream.of(options))
                .toArray(String[]::new))
        .succeeds();
    cosign.run(
        List.of(
            "import-key-pair",
            "--key",
            cosign.file(".pem"),
            "--output-key-prefix",
            cosign.file("")));
    return cosign;
  }

  /** It is not on the lab's PATH. */
  public static Path program() {
    return Lab.part("cosign/usr/bin/cosign");
  }

  public Path publicKey() {
    return Path.of(file(".pub"));
  }

  public Path privateKey() {
    return Path.of(file(".key"));
  }

  /** A settings file that asks for this key's signature on these repositories. */
  public String settings(TestRepository... repositories) {
    return Stream.of(repositories)
        .map(each -> "  '%s': {keys: ['%s']}\n".formatted(each.name(), publicKey()))
        .collect(Collectors.joining("", "verify:\n", ""));
  }

  /** Signs an artifact that has been pushed. The requests go through the repository's front. */
  public <A extends Artifact> A sign(TestRepository repository, A artifact, Format format) {
    attach(List.of("sign"), repository.at(artifact), format);
    return artifact;
  }

  /** Adds an attestation, which is not a signature. */
  public <A extends Artifact> A attest(TestRepository repository, A artifact, Format format) {
    Path predicate = Lab.write(directory.resolve("predicate.json"), "{\"tested\":true}");
    attach(List.of("attest", "--predicate", predicate.toString()), repository.at(artifact), format);
    return artifact;
  }

  private void attach(List<String> verb, String image, Format format) {
    List<String> arguments = new ArrayList<>(verb);
    arguments.addAll(
        List.of(
            "--yes",
            "--key",
            file(".key"),
            "--tlog-upload=false",
            "--use-signing-config=false",
            "--new-bundle-format=" + (format == Format.BUNDLE),
            image));
    run(arguments);
  }

  private void run(List<String> arguments) {
    // Some commands look for Sigstore's trust root, and go on without it.
    Map<String, String> variables =
        Map.of(
            "COSIGN_PASSWORD",
            "",
            "HOME",
            directory.toString(),
            "TUF_MIRROR",
            directory.toUri().toString());
    new Child(
            Stream.concat(Stream.of(program().toString()), arguments.stream()).toList(), variables)
        .finish()
        .succeeds();
  }

  private String file(String suffix) {
    return directory.resolve(name + suffix).toString();
  }
}
