# frozen_string_literal: true

# How a check grows from 50 to 500 images, each with a container that is created and not running.

require_relative 'support/bench'

registry = Lab::Registry.new(Dir.mktmpdir)
distant = Bench::DistantRegistry.new(registry)
names = Bench.publish(registry, 500)

checks = [50, 500].to_h do |count|
  engine = Lab::Engine.new(ENV.fetch('STORE', 'containerd'), Dir.mktmpdir)
  Bench.each_in_parallel(names.first(count), 8) { |name| engine.docker('create', distant[name]) }
  host = Bench.host(engine)
  checked = JSON.parse(Bench.run(host, 'docker-digest', 'check', '--json').stdout)['images'].size
  abort "#{checked} images were checked, not #{count}" unless checked == count
  ["check, #{count} images", Bench.command(host, 'docker-digest', 'check', '--detailed-exitcodes')]
end

checks.each_value(&:call)
few, many = Bench.race(checks, rounds: 5).values
Bench.target('500 images over 50', many / few, at_most: 10, unit: 'x')
