# frozen_string_literal: true

# What a run costs in which nothing has changed: 50 images, each with a container, and a registry 50 ms away.

require_relative 'support/bench'

FACT_TIMER = <<~RUBY
  require 'puppet'
  require 'facter'
  Facter.value('kernel')
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  load '#{Lab::CHECKOUT}/lib/facter/docker_image_digests.rb'
  abort 'the fact is wrong' unless Facter.value('docker_image_digests')['images'].size == 50
  puts Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
RUBY

registry = Lab::Registry.new(Dir.mktmpdir)
distant = Bench::DistantRegistry.new(registry)
engine = Lab::Engine.new(ENV.fetch('STORE', 'containerd'), Dir.mktmpdir)
names = Bench.publish(registry, 50)
images = names.map { |name| distant[name] }
Bench.each_in_parallel(images) { |image| engine.docker('create', '--name', image[/app\d+/], image) }

alone, served = Array.new(2) { Bench.host(engine) }
alone.write('images', images.join("\n"))
site = images.map { |image| "docker_image_digest { '#{image}': containers => ['#{image[/app\d+/]}'] }\n" }.join
catalog = lambda do |host, manifest = site, status = 0|
  run = host.apply(manifest)
  abort run.inspect unless run.status == status
  run.seconds
end
library = Bench.run(alone, 'bash', '-c', 'source "$0" && ruby_path puppet8', "#{Lab::SCRIPTS}/common.sh").stdout.strip
fact = ->(host) { -> { Float(Bench.run(host, 'ruby', '-I', library, '-e', FACT_TIMER).stdout) } }
urls = names.map { |name| "http://#{distant.address}/v2/#{name.sub(':', '/manifests/')}" }

check = Bench.command(alone, 'docker-digest', 'check', '--detailed-exitcodes')
check.call
2.times { catalog.call(alone) }
resident = served.serve
2.times { catalog.call(served) }

times = Bench.race(
  {
    'curl --head --parallel, 16 at a time' => Bench.command(
      alone, 'curl', '--fail', '--silent', '--head', '--parallel', '--parallel-immediate', '--parallel-max', '16',
      '--header', "Accept: #{Lab::Image::MANIFEST}", *urls
    ),
    'crane digest, 16 at a time' =>
      Bench.command(alone, 'xargs', '--arg-file', alone.path('images'), '-P16', '-n1', 'crane', 'digest'),
    'docker-digest check' => check,
    'Puppet catalog, resident agent' => -> { catalog.call(served) },
    'Puppet catalog, no resident agent' => -> { catalog.call(alone) },
    'the fact, resident agent' => fact.call(served),
    'the fact, from disk' => fact.call(alone)
  }
)
resident.stop
curl, crane, one_shot, with_resident, without, *facts = times.values
Bench.target('resident catalog over curl', with_resident / curl, at_most: 2, unit: 'x')
Bench.target('check over crane', one_shot / crane, at_most: 1.5, unit: 'x')
Bench.target('catalog with no resident agent, above check', without - one_shot, at_most: 0.3, unit: ' s')
Bench.target('the slower fact', facts.max * 1000, at_most: 20, unit: ' ms')

if Lab::Host::REAL_MODULES
  # That module writes to /usr/local/bin and looks for docker in /usr/bin, so it gets a machine of its own.
  peer = Lab::SystemdHost.new(8, engine.url, Dir.mktmpdir, agent: false)
  pulls = images.map { |image| "docker::image { '#{image.delete_suffix(':latest')}': image_tag => 'latest' }\n" }
  contender = -> { catalog.call(peer, "include docker::params\n#{pulls.join}", 2) }
  theirs, = Bench.race({ 'Puppet catalog, puppetlabs-docker' => contender }, rounds: 3).values
  peer.stop
  Bench.target('resident catalog, as a share of that', 100 * with_resident / theirs, at_most: 2, unit: '%')
else
  puts 'To measure puppetlabs-docker too, set REAL_MODULES to a directory that holds it and stdlib.'
end
