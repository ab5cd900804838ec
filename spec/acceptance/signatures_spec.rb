# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The class parameter verify', pairs: Acceptance.by_default(Acceptance::OLDEST) do
  # The key file is declared last, so that only the module's own ordering makes it exist in time.
  def manifest(inline_keys)
    <<~PUPPET
      class { 'docker_image_digest':
        images => { '#{registry['app']}' => { containers => 'app', settle => 0 }, '#{registry['new']}' => {} },
        verify => { '#{registry['*']}' => { keys => #{JSON.generate([host.path('shop.pub'), *inline_keys])} } },
      }
      file { '#{host.path('shop.pub')}': content => #{JSON.generate(@in_file.public_key)} }
    PUPPET
  end

  def release_signed(name, version, key)
    key.sign(registry[name], release(name, version).digest)
  end

  before(:context) do
    @in_file, inline = %w[in-file inline].map { |name| Lab::Cosign.new(host.path(name)) }
    release('app', '1')
    run_container('app', registry['app'])
    release_signed('app', '2', @in_file)
    unsigned = release('new', '1')
    @first = host.apply(manifest([inline.public_key]))
    @pulled = engine.images

    inline.sign(registry['new'], unsigned.digest)
    release('app', '3')
    @second = host.apply(manifest([inline.public_key]))

    release_signed('app', '3', inline)
    resolve = "notice(docker_image_digest::resolve('#{registry['app']}') |$why| { $why })"
    @without_key = host.apply(manifest([]))
    @function = host.puppet('apply', '--execute', resolve)
  end

  after(:context) { FileUtils.rm_f(Lab::Host::SETTINGS) }

  it 'applies to the first run, with a key file that Puppet writes in that run' do
    expect(@first.events(image('app'))).to match([include('signed by key shop.pub')])
    expect(@first.logged('err', registry['new'])).to include('cannot verify', 'it has no signature')
    expect(@pulled).not_to include(include(registry['new']))
  end

  it 'pulls an image once an inline key has signed it, and holds unsigned content' do
    expect(@second.resources(:changed)).to eq([image('new')])
    expect(@second.logged('warning', registry['app'])).to include('it has no signature')
  end

  it 'ignores a key in the run that removes it' do
    expect(@without_key.outcome(image('app'))).to eq(:unchanged)
    expect(versions_running_in('app')).to eq(%w[2])
  end

  it 'keeps the function from returning an unsigned digest' do
    expect(@function.output).to include('cannot verify')
  end
end
