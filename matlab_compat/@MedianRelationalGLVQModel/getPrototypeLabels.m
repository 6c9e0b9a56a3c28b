function value = getPrototypeLabels(model)
  % The prototypes' labels.
  value = model.labels;
end
