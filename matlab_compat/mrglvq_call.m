function result = mrglvq_call(command, varargin)
  % Carry a command and its arguments to the Python package, and the result back.
  % The environment variable MRGLVQ_PYTHON names the interpreter.
  request = struct('command', command);
  for k = 1:numel(varargin)
    request.(sprintf('arg%d', k)) = pack(varargin{k});
  end

  folder = tempname();
  [made, message] = mkdir(folder);
  if ~made || ~isempty(message)
    error('mrglvq:files', 'Cannot make the temporary folder %s: %s', folder, message);
  end
  files = {fullfile(folder, 'request.mat'), fullfile(folder, 'reply.mat')};
  cleanup = onCleanup(@() remove(folder));
  save(files{1}, '-struct', 'request', '-v6');

  python = getenv('MRGLVQ_PYTHON');
  if isempty(python)
    if ispc, python = 'python'; else, python = 'python3'; end
  end
  home = getenv('HOME');
  if strncmp(python, '~/', 2) && ~isempty(home), python = [home, python(2:end)]; end
  command = sprintf('%s -P -m mrglvq.matlab %s %s', quote(python), quote(files{1}), quote(files{2}));
  % MATLAB captures standard error itself, and may run csh, which does not know 2>&1.
  % Octave always runs sh.
  if exist('OCTAVE_VERSION', 'builtin'), command = [command, ' 2>&1']; end
  [status, output] = system(command);
  if status ~= 0 || ~exist(files{2}, 'file')
    error('mrglvq:noPython', ['Could not run the Python package mrglvq with "%s". Name a Python ' ...
          'that has it with setenv(''MRGLVQ_PYTHON'', ''/path/to/python'').\n%s'], python, output);
  end

  reply = load(files{2});
  if isfield(reply, 'error')
    message = unpack(reply.error);
    error('mrglvq:python', '%s', message{1});
  end
  result = unpack(reply.result);
end

function value = pack(value)
  if isa(value, 'MedianRelationalGLVQModel')
    value = {getFileText(value)};
  elseif (isa(value, 'categorical') || isa(value, 'string')) && any(ismissing(value(:)))
    error('mrglvq:input', 'The label at position %d is undefined.', find(ismissing(value(:)), 1) - 1);
  elseif ischar(value) || isa(value, 'string') || isa(value, 'categorical')
    value = cellstr(value);
  end
  if iscellstr(value)
    value = struct('utf8', {cellfun(@to_bytes, value(:), 'UniformOutput', false)});
  elseif ~isnumeric(value) && ~islogical(value)
    error('mrglvq:input', 'Expected a numeric array, text, a cell array of text or a model, not this %s.', class(value));
  end
end

function bytes = to_bytes(text)
  bytes = uint8([]);
  if ~isempty(text), bytes = unicode2native(text, 'UTF-8'); end
end

function value = unpack(value)
  if isstruct(value) && isfield(value, 'utf8')
    value = cellfun(@(bytes) native2unicode(bytes(:)', 'UTF-8'), value.utf8, 'UniformOutput', false);
  elseif isstruct(value)
    value = structfun(@unpack, value, 'UniformOutput', false);
  end
end

function text = quote(text)
  if ispc
    text = ['"', text, '"'];
  else
    % csh expands ! even between single quotes, so that also goes outside them, escaped.
    text = ['''', regexprep(text, '([''!])', '''\\$1'''), ''''];
  end
end

function remove(folder)
  if exist('OCTAVE_VERSION', 'builtin'), confirm_recursive_rmdir(false, 'local'); end
  [~] = rmdir(folder, 's');
end
