# frozen_string_literal: true

# Real Puppet Server and PuppetDB, with the facts of 10,000 generated nodes. Each has 5 of the site's 50 images.

require_relative 'support/bench'
require_relative 'support/generated_fleet'

NODES = Integer(ENV.fetch('NODES', 10_000))
CATALOGS = 100

registry = Lab::Registry.new(Dir.mktmpdir)
digests = Bench.publish(registry, 50).to_h { |name| [registry[name], Bench::SmallImage.manifest(name).digest] }
site = Lab::Site.new(Dir.mktmpdir)
site.write('code/environments/production/manifests/site.pp', <<~PUPPET)
  $digests = #{digests}
  if $facts['way'] == 'staged' {
    $stages = docker_image_digest::stage(Hash($digests.map |$image, $digest| { [$image, { 'canaries' => 'certname ~ "^canary"' }] }))
  }
  $digests.each |$image, $digest| {
    docker_image_digest { $image:
      ensure => $facts['way'] ? {
        'literal'  => $digest,
        'resolved' => docker_image_digest::resolve($image),
        'staged'   => $stages[$image]['ensure'],
      },
    }
  }
PUPPET
host = Bench.host
site.serve
site.await

fleet = Bench::GeneratedFleet.new(site, digests)
puts "#{NODES} nodes were stored in #{Bench.seconds { fleet.store(NODES) }.round} s"

ways = %w[literal resolved staged].to_h { |way| ["compile, #{way}", -> { fleet.compile(way) }] }
first = registry.requests_during { fleet.compile('resolved') }
later = registry.requests_during { CATALOGS.times { ways.each_value(&:call) } }
puts "registry requests: #{first.size} for the first catalog, #{later.size} for the next #{3 * CATALOGS}"
literal, resolved, staged = Bench.race(ways, rounds: 51).values
Bench.target('resolve, above literal digests', (resolved - literal) * 1000, at_most: 100, unit: ' ms')
Bench.target('a staged rollout, above literal digests', (staged - literal) * 1000, at_most: 100, unit: ' ms')

counted = JSON.parse(Bench.run(host, 'docker-digest', 'fleet', '--json').stdout)['nodes']
abort "fleet counted #{counted} nodes" if counted < NODES
survey = Bench.command(host, 'docker-digest', 'fleet')
Bench.target('fleet', Bench.race({ 'docker-digest fleet' => survey }, rounds: 5).values.first, at_most: 5, unit: ' s')
