# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'Bad images among good ones', pairs: Acceptance.by_default(Acceptance::OLDEST) do
  damaged = %w[manifest-gone layer-gone manifest-corrupt layer-corrupt]

  def corrupt(blob)
    File.binwrite(registry.file_of(blob), yield(blob.bytes))
  end

  def second_version(name)
    registry.push(name, '2').native
  end

  def push_damaged_images
    File.delete(registry.file_of(second_version('manifest-gone').manifest))
    File.delete(registry.file_of(second_version('layer-gone').layers.last))
    corrupt(second_version('manifest-corrupt').manifest) { |bytes| bytes.sub(':2,', ': 2,') }
    # Only the engine can detect this damage, and it reports it inside a 200 response.
    corrupt(second_version('layer-corrupt').layers.last, &:reverse)
  end

  before(:context) do
    [*damaged, 'good', 'racing'].each { |name| push_and_pull(name, '1') }
    push_damaged_images
    %w[good racing].each { |name| registry.push(name, '2') }
    registry.push('racing:next', '3')

    @run = host.apply(<<~PUPPET)
      #{damaged.map { |name| declare(name, 'on_error => fail') }.join}
      #{declare('unknown')}
      docker_image_digest { ['#{registry['Upper']}', 'https://#{registry['url']}', '#{registry['spaced']} :1']: }
      #{declare('short', "ensure => 'sha256:abc123'")}
      #{declare('good')}
      -> exec { 'move the tag': command => 'crane tag #{registry['racing:next']} latest', path => $facts['path'] }
      -> #{declare('racing')}
    PUPPET
  end

  damaged.each do |name|
    it "fails #{name}, and keeps the local image" do
      expect(@run.outcome(image(name))).to eq(:failed), @run.inspect
      expect(engine.version_of(registry[name])).to eq('1')
    end
  end

  it 'fails an image that neither the host nor the registry has' do
    expect(@run.outcome(image('unknown'))).to eq(:failed)
  end

  it 'names the correction for a mistyped reference' do
    expect(@run.logged('err', 'Upper')).to include(registry['upper'])
    expect(@run.logged('err', 'https://')).to match(%r{(?<!//)#{registry['url']}})
    expect(@run.logged('err', 'spaced')).to include(registry['spaced:1'])
    expect(@run.logged('err', 'short')).to include('64')
  end

  it 'updates the good image regardless' do
    expect(@run).to have_attributes(status: 6)
    expect(engine.version_of(registry['good'])).to eq('2')
  end

  it 'pulls the digest that was checked, even if the tag moves before the pull' do
    expect(@run.outcome('Exec[move the tag]')).to eq(:changed)
    expect(engine.version_of(registry['racing'])).to eq('2')
  end
end
