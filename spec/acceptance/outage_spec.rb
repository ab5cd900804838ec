# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'A registry that is down', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  before(:context) do
    %w[lenient strict].each { |name| push_and_pull(name, '1') }
    registry.stop
    @run = host.apply(<<~PUPPET)
      #{declare('lenient', subscribers: %w[lenient])}
      #{declare('strict', 'on_error => fail', subscribers: %w[strict])}
      #{declare('missing', subscribers: %w[missing])}
    PUPPET
  end

  it 'warns if the image is present, and dependants still run' do
    expect(@run.outcome(image('lenient'))).to eq(:unchanged)
    expect(@run.logged('warning', registry['lenient'])).to include(registry.address)
    expect(engine.version_running_in('lenient')).to eq('1')
  end

  it 'fails the resource with `on_error => fail`' do
    expect([image('strict'), 'Service[strict]'].map { |resource| @run.outcome(resource) }).to eq(%i[failed skipped])
  end

  it 'fails the resource if the image is missing' do
    expect([image('missing'), 'Service[missing]'].map { |resource| @run.outcome(resource) }).to eq(%i[failed skipped])
  end
end
