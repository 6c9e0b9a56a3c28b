function value = subsref(model, steps)
  % Give model.getPrototypeIndices() and the other getters their Java syntax.
  if ~strcmp(steps(1).type, '.')
    error('mrglvq:model', 'A model cannot be indexed; call a getter such as getPrototypeIndices().');
  end
  if ~strncmp(steps(1).subs, 'get', 3) || ~any(strcmp(steps(1).subs, methods('MedianRelationalGLVQModel')))
    error('mrglvq:model', 'A model has no method %s.', steps(1).subs);
  end
  value = feval(steps(1).subs, model);
  steps(1) = [];
  if ~isempty(steps) && strcmp(steps(1).type, '()') && isempty(steps(1).subs)
    steps(1) = [];
  end
  if ~isempty(steps)
    value = subsref(value, steps);
  end
end
