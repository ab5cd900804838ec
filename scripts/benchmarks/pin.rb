# frozen_string_literal: true

# `pin --check` over a repository of 5,000 files with 200 distinct images, beside `resolve` on those 200.

require_relative 'support/bench'

FILLER = Array.new(30) { |number| "setting_#{number}: a value of an ordinary length\n" }.join
KINDS = {
  'common.yaml' => ->(image) { "#{FILLER}profile::app::image: '#{image}'\n" },
  'init.pp' => ->(image) { "#{FILLER.gsub(/^(\w+): (.*)/, "$\\1 = '\\2'")}docker::run { 'a': image => '#{image}' }\n" },
  'compose.yaml' => ->(image) { "services:\n  app:\n    image: #{image}\n    labels:\n#{FILLER.gsub(/^/, ' ' * 6)}" },
  'Dockerfile' => ->(image) { "FROM #{image}\n#{FILLER.gsub(/^(\w+): (.*)/, 'ENV \1="\2"')}" },
  'app.container' => ->(image) { "[Container]\nImage=#{image}\n#{FILLER.gsub(/^(\w+): /, 'Environment=\1=')}" }
}.freeze

registry = Lab::Registry.new(Dir.mktmpdir)
distant = Bench::DistantRegistry.new(registry)
images = Bench.publish(registry, 200).map { |name| distant[name] }
host = Bench.host
pins = Bench.run(host, 'docker-digest', 'resolve', *images).stdout.split.cycle
1000.times do |folder|
  KINDS.each { |name, content| host.write("repository/#{folder}/#{name}", content.call(pins.next)) }
end
[%w[init --quiet], %w[add .]].each { |arguments| Bench.run(host, 'git', '-C', host.path('repository'), *arguments) }

contenders = {
  'resolve' => Bench.command(host, 'docker-digest', 'resolve', *images),
  'pin' => Bench.command(host, 'docker-digest', 'pin', '--check', host.path('repository'))
}
contenders.each_value(&:call)
resolve, pin = Bench.race(contenders, rounds: 5).values
Bench.target('pin --check over resolve', pin / resolve, at_most: 3, unit: 'x')
