function value = getNumberOfPrototypes(model)
  % The number of prototypes.
  value = numel(model.indices);
end
