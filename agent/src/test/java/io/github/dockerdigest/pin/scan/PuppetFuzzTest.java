package io.github.dockerdigest.pin.scan;

class PuppetFuzzTest extends PinFuzzTest {
  PuppetFuzzTest() {
    super(
        FileKind.PUPPET,
        """
        docker::run { 'web': image => 'nginx'; "b": image => "a:1@OLD" }
        docker_image_digest { ['a:1', 'b:2']: ensure => latest } # it's
        """,
        """
        class a (String $db_image = 'db:1') { /* a */
          if $a =~ /'/ { $b = "${c['d']}" }
          $e = @("END"/L)
            a:1@OLD
            | END
          docker::image { 'a': image_tag => '1', image_digest => 'OLD' }
        }
        """);
  }
}
